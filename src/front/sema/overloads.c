/* Chooses the function that a call means: among overloads, templates, plain derivatives and built-ins. */
#include "front/lower/calls.h"
#include "front/lower/intrinsics.h"
#include "front/lower/operands.h"
#include "front/sema/definitions.h"
#include "front/sema/scopes.h"
#include "front/sema/templates.h"
#include "front/slang/slang.h"

typedef VEC(Candidate) Candidates;

typedef struct Trial {
    const Call *call;
    Candidate candidate;
} Trial;

Operands arguments_for(Front *front, const Function *function, uint32_t token)
{
    Operands arguments = {0};
    FOR_EACH (i, function->params)
        PUSH(front->arena, arguments, (Operand){.type = function->params.items[i].type, .token = token});
    return arguments;
}

const char *spell_arguments(Front *front, Operands arguments)
{
    Text text = {.arena = front->arena};
    FOR_EACH (i, arguments)
        text_format(&text, "%s%s", i ? ", " : "", spell(front, arguments.items[i].type));
    return format_string(front->arena, "(%s)", text_string(&text));
}

/* What the function under the call's operators would be given. */
static Operands unpaired(Front *front, const Call *call)
{
    Operands arguments = {0};
    FOR_EACH (i, call->arguments) {
        const Type *type = call->arguments.items[i].list ? NULL : call->arguments.items[i].type;
        for (size_t level = 0; level < call->operators.count && type && type->pair_of; level++)
            type = type->pair_of;
        PUSH(front->arena, arguments,
             (Operand){.type = type, .is_literal = call->arguments.items[i].is_literal, .token = call->path.token});
    }
    return arguments;
}

static void try_instance(Front *front, void *data)
{
    Trial *trial = data;
    const Call *call = trial->call;
    Decl *pattern = trial->candidate.decl;
    Operands given = unpaired(front, call);
    TemplateArguments arguments = {0};
    FOR_EACH (i, call->path.arguments)
        PUSH(front->arena, arguments, call->path.arguments.items[i]);
    size_t first = (call->with_object || call->operators.count) && takes_object(pattern);
    for (int literals_count = 0; literals_count < 2; literals_count++) {
        TypeList types = {0};
        for (size_t i = first; i < given.count; i++)
            PUSH(front->arena, types, literals_count || !given.items[i].is_literal ? given.items[i].type : NULL);
        deduce(front, pattern, types, &arguments);
    }
    trial->candidate.decl = instantiate(front, pattern, arguments, call->path.token);
    signature_of(front, trial->candidate.decl);
}

Decl *instance_for(Front *front, Decl *pattern, const Call *call)
{
    Trial trial = {call, {.decl = pattern}};
    if (quietly(front, try_instance, &trial))
        return trial.candidate.decl;
    if (pattern->instances.count == MAX_INSTANCES)
        try_instance(front, &trial); /* aloud: a limit is no reason to choose another overload */
    return NULL;
}

static Function *under_operators(Front *front, const Call *call, Function *function)
{
    for (size_t i = call->operators.count; i--;)
        function = module_derivative(front->module, function, call->operators.items[i]);
    return function;
}

static uint64_t argument_cost(Front *front, Operand argument, const Param *param)
{
    if (!argument.type)
        return 0;
    uint64_t in = param->direction & DIRECTION_IN ? conversion_cost(front, argument, param->type) : 0;
    uint64_t out =
        param->direction & DIRECTION_OUT ? conversion_cost(front, (Operand){.type = param->type}, argument.type) : 0;
    return in > out ? in : out;
}

static uint64_t cost_of(Front *front, const Call *call, Candidate candidate)
{
    const Signature *signature = candidate.function ? NULL : candidate.decl->signature;
    const Param *params = signature ? signature->params.items : candidate.function->params.items;
    size_t count = signature ? signature->params.count : candidate.function->params.count,
           given = call->arguments.count;
    if (given > count || (given < count && (!signature || !signature->defaults.items[given])))
        return NO_CONVERSION;
    uint64_t total = 0;
    for (size_t i = 0; i < given; i++) {
        uint64_t cost = argument_cost(front, call->arguments.items[i], &params[i]);
        if (cost == NO_CONVERSION)
            return cost;
        total += cost;
    }
    return total;
}

static void try_built_in(Front *front, void *data)
{
    Trial *trial = data;
    Operands arguments = unpaired(front, trial->call);
    FOR_EACH (i, arguments)
        if (!arguments.items[i].type)
            give_up(front);
    /* A backward operator adds the result's gradient, if there is a result. */
    for (; arguments.count && !trial->candidate.function; arguments.count--)
        if (find_built_in(front, trial->call->path.name, arguments.count)) {
            Function *function =
                under_operators(front, trial->call, built_in_function(front, &trial->call->path, arguments));
            if (function->params.count == trial->call->arguments.count)
                trial->candidate.function = function;
        }
}

static void add_overloads(Front *front, Decls *overloads, Decl *last)
{
    for (size_t i = 0; i < overloads->count && last; i++)
        if (overloads->items[i] == last)
            return;
    for (Decl *decl = last; decl && decl->kind != DECL_LOCAL; decl = decl->older)
        if (decl->kind == DECL_FUNCTION && !decl->is_specialization)
            PUSH(front->arena, *overloads, decl);
}

/* A bare name also means what `using` has brought in, and what stands beside the arguments' types. */
static Decls overloads_in_sight(Front *front, const Call *call)
{
    const Path *path = &call->path;
    Decls overloads = {0};
    add_overloads(front, &overloads, path->decl);
    Decls others = path->decl ? namesakes_in_type(front, path->decl) : (Decls){0};
    FOR_EACH (i, others)
        add_overloads(front, &overloads, others.items[i]);
    if (path->within || (path->decl && home_of(path->decl)->kind != SCOPE_NAMESPACE))
        return overloads;
    bool hidden = false;
    for (const Scope *scope = front->now.scope; scope && !hidden; scope = scope->parent) {
        for (size_t i = 0; i < scope->imports.count && scope->kind != SCOPE_MEMBERS; i++)
            add_overloads(front, &overloads, lookup_in(front, scope->imports.items[i], path->name, path->token));
        if ((hidden = map_get(&scope->by_name, path->name)))
            add_overloads(front, &overloads, lookup_in(front, scope, path->name, path->token));
    }
    uint32_t seen_from = front->now.in_template ? NO_TOKEN : path->token;
    FOR_EACH (i, call->arguments) {
        const Type *type = call->arguments.items[i].type;
        const Decl *decl = type && type->name ? map_get(&front->decl_of, type) : NULL;
        if (decl && home_of(decl)->kind == SCOPE_NAMESPACE)
            add_overloads(front, &overloads, lookup_in(front, home_of(decl), path->name, seen_from));
    }
    return overloads;
}

static Candidates candidates_of(Front *front, const Call *call)
{
    Candidates candidates = {0};
    Decls overloads = overloads_in_sight(front, call);
    FOR_EACH (i, overloads) {
        Decl *named = overloads.items[i];
        if (call->path.arguments.count && !named->template_at)
            continue;
        Candidate candidate = {.decl = named->template_at ? instance_for(front, named, call) : named};
        if (!candidate.decl || !try_signature(front, candidate.decl))
            continue;
        if (call->operators.count || call->with_object)
            candidate.function = under_operators(front, call, function_of(front, candidate.decl));
        PUSH(front->arena, candidates, candidate);
    }
    const Functions *plain = map_get(&front->asked.plain_names, call->path.name);
    for (size_t i = 0; plain && i < plain->count; i++)
        PUSH(front->arena, candidates, (Candidate){.function = under_operators(front, call, plain->items[i])});
    Trial trial = {.call = call};
    if (call->operators.count && quietly(front, try_built_in, &trial) && trial.candidate.function)
        PUSH(front->arena, candidates, trial.candidate);
    return candidates;
}

Function *chosen_function(Front *front, Candidate candidate)
{
    return candidate.function || !candidate.decl ? candidate.function : function_of(front, candidate.decl);
}

static size_t rank_of(const Front *front, Candidate candidate)
{
    return candidate.decl ? specificity(front, candidate.decl) : 0;
}

Candidate choose_overload(Front *front, const Call *call)
{
    Candidates candidates = candidates_of(front, call);
    Candidate best = {.cost = NO_CONVERSION};
    FOR_EACH (i, candidates) {
        Candidate candidate = candidates.items[i];
        candidate.cost = cost_of(front, call, candidate);
        bool ties = candidate.cost == best.cost && best.cost != NO_CONVERSION;
        if (ties && candidate.decl && best.decl && overrides(best.decl, candidate.decl))
            continue;
        if (candidate.cost < best.cost || (ties && rank_of(front, candidate) > rank_of(front, best)))
            best = candidate;
        else if (ties && rank_of(front, candidate) == rank_of(front, best) &&
                 chosen_function(front, candidate) != chosen_function(front, best))
            best.ambiguous = true;
    }
    return best;
}

static void note_candidates(Front *front, const Call *call, Candidates candidates)
{
    enum { MOST_SHOWN = 8 };
    for (size_t i = 0; i < candidates.count && i < MOST_SHOWN; i++) {
        Candidate candidate = candidates.items[candidates.count - 1 - i];
        const Function *function = chosen_function(front, candidate);
        Name name = call->path.name;
        for (size_t level = call->operators.count; level--;)
            name = format_string(front->arena, "%s_diff(%s)",
                                 call->operators.items[level] == FORWARD_PAIRS ? "fwd" : "bwd", name);
        report_note(front->context, function->span, "there is '%s'", spell_function(front, name, function));
    }
}

void fail_overload(Front *front, const Call *call, Candidate best)
{
    const Path *path = &call->path;
    if (front->now.quiet)
        give_up(front);
    Candidates candidates = candidates_of(front, call);
    bool is_built_in = map_get(&front->language.functions, path->name);
    if (!candidates.count && !is_built_in && (!path->decl || path->decl->kind == DECL_UNKNOWN))
        fail_undeclared(front, path, "function");
    if (path->decl && path->decl->kind != DECL_FUNCTION)
        fail(front, path->token, "'%s' is not a function", path->name);
    /* One whose signature is not understood may be the one that is meant. */
    for (Decl *decl = path->decl; decl && !best.ambiguous; decl = decl->older)
        if (decl->kind == DECL_FUNCTION && decl->unreadable)
            signature_of(front, decl);
    if (!candidates.count && path->decl && path->decl->is_generic && !path->decl->older &&
        !attempt(front, try_instance, &(Trial){call, {.decl = path->decl}}))
        give_up(front);
    report_error(front->context, span_at(front, path->token), "%s '%s' takes %s",
                 best.ambiguous          ? "more than one overload of"
                 : call->operators.count ? "no derivative of"
                                         : "no overload of",
                 path->name, spell_arguments(front, call->arguments));
    note_candidates(front, call, candidates);
    if (best.ambiguous)
        report_note(front->context, NULL, "cast the arguments to the types that are meant");
    give_up(front);
}

Call call_of(Front *front, const Expr *callee)
{
    Call call = {0};
    for (; callee->kind == EXPR_DERIVATIVE; callee = callee->left)
        PUSH(front->arena, call.operators, callee->word == W_FWD_DIFF ? FORWARD_PAIRS : BACKWARD_PAIRS);
    if (callee->kind != EXPR_NAME && callee->kind != EXPR_MEMBER)
        fail(front, callee->token, "expected the name of a function, found '%s'", text_at(front, callee->token));
    call.path = callee->path;
    return call;
}

Function *choose_derivative(Front *front, const Call *call)
{
    Candidate best = choose_overload(front, call);
    if (!best.function || best.ambiguous)
        fail_overload(front, call, best);
    return best.function;
}
