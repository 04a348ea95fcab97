/* What is asked for: by flags, or else by [Differentiable]. */
#include <string.h>

#include "front/kernels.h"
#include "ir/signature.h"

typedef struct Named {
    const char *flag, *text;
    bool has_types;
    Decls decls; /* a template is its instance where the text says which */
    Functions functions;
} Named;

static Operands parse_types(Front *front)
{
    Operands arguments = {0};
    for (bool more = peek(front) != W_CLOSE_PAREN; more; more = take(front, W_COMMA)) {
        front->now.at = skip_qualifiers(front, front->now.at, NULL);
        const Type *type = parse_type(front);
        front->now.at += is_name(front, front->now.at);
        type = parse_lengths(front, type);
        if (type->kind != TYPE_VOID)
            PUSH(front->arena, arguments, (Operand){.type = type, .token = NO_TOKEN});
    }
    expect(front, W_CLOSE_PAREN, "',' or ')' after the type");
    return arguments;
}

static bool takes_exactly(Front *front, Decl *decl, Operands arguments)
{
    const Signature *signature = try_signature(front, decl);
    if (!signature || signature->params.count != arguments.count)
        return false;
    FOR_EACH (i, arguments)
        if (signature->params.items[i].type != arguments.items[i].type)
            return false;
    return true;
}

/* A bare name that the top of the file lacks is looked for in namespaces and structs. */
static Decls overloads_of(Front *front, const Path *path)
{
    bool anywhere = !path->within && (!path->decl || path->decl->kind != DECL_FUNCTION);
    Decls decls = {0};
    for (Decl *decl = anywhere ? map_get(&front->namesakes, path->name) : path->decl; decl;
         decl = anywhere ? decl->namesake : decl->older)
        if (decl->kind == DECL_FUNCTION && !decl->is_specialization)
            PUSH(front->arena, decls, decl);
    return decls;
}

static _Noreturn void fail_unnamed(Front *front, const Named *named, const Path *path, Decls overloads)
{
    report_error(front->context, NULL, "%s: the file has no function '%s'", named->flag, named->text);
    Names names = {0};
    FOR_EACH (i, front->functions)
        PUSH(front->arena, names, front->functions.items[i]->name);
    if (!overloads.count)
        suggest(front, path->name, names);
    for (size_t i = overloads.count; i--;)
        if (!overloads.items[i]->template_at && try_signature(front, overloads.items[i]))
            report_note(front->context, span_at(front, overloads.items[i]->name_at), "there is '%s'",
                        spell_function(front, path->name, function_of(front, overloads.items[i])));
    give_up(front);
}

static void find_decls(Front *front, void *data)
{
    Named *named = data;
    front->now.at = (uint32_t)map_number(&front->flag_starts, named->text);
    Call call = {.path = parse_path(front)};
    named->has_types = take(front, W_PAREN);
    if (named->has_types)
        call.arguments = parse_types(front);
    if (peek(front) != W_END)
        fail(front, NO_TOKEN, "%s: expected a name or a signature such as 'noise(%s)', found '%s'", named->flag,
             spell(front, type_vector(front->types, SCALAR_FLOAT, 3)), named->text);
    Decls overloads = overloads_of(front, &call.path);
    for (size_t i = overloads.count; i--;) {
        Decl *decl = overloads.items[i];
        if (decl->template_at && (named->has_types || call.path.arguments.count))
            decl = instance_for(front, decl, &call);
        else if (call.path.arguments.count)
            continue;
        if (decl && (!named->has_types || takes_exactly(front, decl, call.arguments)))
            PUSH(front->arena, named->decls, decl);
    }
    if (!named->decls.count)
        fail_unnamed(front, named, &call.path, overloads);
}

static bool has_gradients(Front *front, const Function *primal, DerivativeKind kind)
{
    FOR_EACH (i, primal->params)
        if (param_differential(front->module, primal, i, kind))
            return true;
    return result_differential(front->module, primal, kind);
}

static void add_once(Front *front, Functions *functions, Function *function)
{
    FOR_EACH (i, *functions)
        if (functions->items[i] == function)
            return;
    PUSH(front->arena, *functions, function);
}

/* Of several overloads, those with nothing to differentiate are left out. */
static void find_functions(Front *front, void *data)
{
    Named *named = data;
    find_decls(front, named);
    Function *last = NULL;
    FOR_EACH (i, named->decls) {
        Decl *decl = named->decls.items[i];
        const Decl *owner = enclosing_struct(decl->scope);
        if (decl->template_at || (owner && owner->template_at))
            continue;
        last = function_of(front, decl);
        if (has_gradients(front, last, FORWARD_PLAIN))
            add_once(front, &named->functions, last);
    }
    if (!last)
        fail(front, named->decls.items[0]->name_at, "%s: '%s' is a template; name an instance by its types",
             named->flag, named->text);
    if (!named->functions.count)
        add_once(front, &named->functions, last);
}

static Functions functions_named(Front *front, const char *flag, Strings texts)
{
    Functions functions = {0};
    FOR_EACH (i, texts) {
        Named named = {.flag = flag, .text = texts.items[i]};
        attempt(front, find_functions, &named);
        FOR_EACH (j, named.functions)
            add_once(front, &functions, named.functions.items[j]);
    }
    return functions;
}

static void read_no_diff(Front *front)
{
    FOR_EACH (i, front->options->no_diff) {
        Named named = {.flag = "--no-diff", .text = front->options->no_diff.items[i]};
        Name name = intern(front->context, named.text);
        bool is_built_in = map_get(&front->built_ins, name) || map_get(&front->methods, name);
        map_put_number(&front->no_diff_built_ins, name, is_built_in);
        (is_built_in ? quietly : attempt)(front, find_decls, &named);
        FOR_EACH (j, named.decls)
            named.decls.items[j]->no_diff = true;
    }
}

static bool uses_operators(const Front *front)
{
    for (uint32_t at = 0; at < front->end; at++)
        if ((word_at(front, at) == W_FWD_DIFF || word_at(front, at) == W_BWD_DIFF) &&
            word_at(front, at + 1) == W_PAREN && !map_get(&front->namesakes, text_at(front, at)))
            return true;
    return false;
}

typedef struct Wanted {
    Functions forward, backward;
    Decl *decl;
    Map seen;
} Wanted;

static void want_marked(Front *front, void *data)
{
    Wanted *wanted = data;
    Function *function = function_of(front, wanted->decl);
    if (map_number(&wanted->seen, function) || !has_gradients(front, function, FORWARD_PLAIN))
        return;
    map_put_number(&wanted->seen, function, 1);
    PUSH(front->arena, wanted->forward, function);
    if (function_attribute(front, map_get(&front->decl_of, function), W_DIFFERENTIABLE))
        PUSH(front->arena, wanted->backward, function);
}

static void find_marked(Front *front, Wanted *wanted)
{
    FOR_EACH (i, front->functions) {
        Decl *decl = wanted->decl = front->functions.items[i];
        bool is_marked = find_attribute(front, decl->first, decl->type_at, W_DIFFERENTIABLE) ||
                         find_attribute(front, decl->first, decl->type_at, W_FORWARD_DIFFERENTIABLE);
        if (is_marked && !is_pattern(decl))
            attempt(front, want_marked, wanted);
    }
}

typedef struct Input {
    Name name;
    Functions primals;
} Input;

static bool choose_parameter(Front *front, Function *primal, Name name)
{
    FOR_EACH (i, primal->params) {
        const Param *param = &primal->params.items[i];
        if (param->name != name)
            continue;
        if (param->no_diff || !type_differential(front->types, param->type))
            fail(front, NO_TOKEN, "--wrt: parameter '%s' of '%s' carries no gradient", name, primal->name);
        primal->not_wrt[i] = false;
        return true;
    }
    return false;
}

static bool is_in_memory(Front *front, Decl *decl)
{
    return type_contains(global_of(front, decl)->type, TYPE_RESOURCE) || is_qualified(decl, W_BUFFER);
}

static Global *choose_global(Front *front, Decl *decl)
{
    Global *global = global_of(front, decl);
    if (global->storage == STORAGE_MEMORY)
        unsupported(front, decl->name_at, format_string(front->arena, "--wrt on the group memory '%s'", decl->name),
                    "load the value outside the function, and pass it as a parameter");
    if (is_qualified(decl, W_NO_DIFF) || !type_differential(front->types, global->type))
        fail(front, decl->name_at, "--wrt: '%s' carries no gradient", decl->name);
    global->constant = NULL;
    map_put_number(&front->wrt, global, 1);
    reach_global(front, decl);
    return global;
}

static void choose_input(Front *front, void *data)
{
    const Input *input = data;
    Decl *decl = lookup(front, input->name, NO_TOKEN);
    decl = decl ? decl : map_get(&front->namesakes, input->name);
    if (!decl || referent_decl(front, decl))
        decl = referent_named(front, input->name);
    bool found = false;
    Names names = {0};
    FOR_EACH (i, input->primals) {
        Function *primal = input->primals.items[i];
        bool is_parameter = choose_parameter(front, primal, input->name), is_global = decl && decl->kind == DECL_GLOBAL;
        if (!is_parameter && is_global && (is_entry_point(front, primal) || is_in_memory(front, decl)))
            declare_twin(front, decl);
        else if (!is_parameter && is_global)
            PUSH(front->arena, primal->wrt, choose_global(front, decl));
        found = found || is_parameter || is_global;
        FOR_EACH (j, primal->params)
            PUSH(front->arena, names, primal->params.items[j].name);
    }
    if (found)
        return;
    report_error(front->context, NULL,
                 "--wrt: '%s' is neither a global nor a parameter of a function that is asked for", input->name);
    FOR_EACH (i, front->top->decls)
        PUSH(front->arena, names, front->top->decls.items[i]->name);
    suggest(front, input->name, names);
}

static void read_wrt(Front *front, Functions primals)
{
    Map seen = {.arena = front->arena};
    FOR_EACH (i, primals) {
        Function *primal = primals.items[i];
        primal->not_wrt = NEW_ARRAY(front->arena, bool, primal->params.count);
        FOR_EACH (j, primal->params)
            primal->not_wrt[j] = true;
    }
    FOR_EACH (i, front->options->wrt) {
        Name name = intern(front->context, front->options->wrt.items[i]);
        if (!map_number(&seen, name))
            attempt(front, choose_input, &(Input){name, primals});
        map_put_number(&seen, name, 1);
    }
}

void note_request(Front *front, Function *derivative, uint32_t token)
{
    PUSH(front->arena, front->requests, (Request){derivative, token});
    reach_function(front, derivative);
}

static void refuse_clash(Front *front, const Function *derivative)
{
    const Decl *definition = map_get(&front->decl_of, derivative->primal);
    const Scope *scope = home_of(definition);
    while (scope->kind != SCOPE_NAMESPACE)
        scope = scope->parent;
    if (map_number(front->macro_names, derivative->name))
        report_error(front->context, derivative->span, "'%s' is a macro, and a derivative of '%s' needs that name",
                     derivative->name, derivative->primal->name);
    Operands arguments = arguments_for(front, derivative, NO_TOKEN);
    for (Decl *decl = map_get(&scope->by_name, derivative->name); decl; decl = decl->older) {
        if (decl->kind == DECL_FUNCTION && (decl->template_at || !takes_exactly(front, decl, arguments)))
            continue;
        report_error(front->context, span_at(front, decl->name_at),
                     "'%s' is already declared, and a derivative of '%s' needs that name", decl->name,
                     derivative->primal->name);
        report_note(front->context, NULL, "rename it, or call the derivative through fwd_diff or bwd_diff");
        return;
    }
}

static bool same_parameter_types(const Function *a, const Function *b)
{
    FOR_EACH (i, a->params)
        if (i >= b->params.count || a->params.items[i].type != b->params.items[i].type)
            return false;
    return a->params.count == b->params.count;
}

/* Derivatives lie outside namespaces, and a backward one takes an `out` parameter just as it takes the result. */
static void refuse_twin(Front *front, const Function *derivative, Functions namesakes)
{
    FOR_EACH (i, namesakes) {
        const Function *other = namesakes.items[i];
        if (other == derivative || !same_parameter_types(other, derivative))
            continue;
        report_error(front->context, derivative->span, "two derivatives would be '%s', with the same parameter types",
                     derivative->name);
        report_note(front->context, other->span, "the other is that of this function");
        report_note(
            front->context, NULL,
            "ask for one of them, by its namespace or as 'name(types)', or call them through fwd_diff or bwd_diff");
        return;
    }
}

static void request_all(Front *front, Functions primals, DerivativeKind kind)
{
    FOR_EACH (i, primals) {
        if (is_entry_point(front, primals.items[i])) {
            request_kernel(front, primals.items[i], kind);
            continue;
        }
        Function *derivative = module_derivative(front->module, primals.items[i], kind);
        const Decl *definition = map_get(&front->decl_of, primals.items[i]);
        Functions *namesakes = map_get(&front->plain_names, derivative->name);
        if (!namesakes)
            map_put(&front->plain_names, derivative->name, namesakes = NEW(front->arena, Functions));
        refuse_twin(front, derivative, *namesakes);
        PUSH(front->arena, *namesakes, derivative);
        PUSH(front->arena, front->module->requested, derivative);
        map_put_number(&front->watched, derivative->name, 1);
        refuse_clash(front, derivative);
        note_request(front, derivative, definition->name_at);
    }
}

void read_requests(Front *front, Functions *checked)
{
    const FrontOptions *options = front->options;
    read_no_diff(front);
    Wanted wanted = {.forward = functions_named(front, "--fwd", options->forward), .seen = {.arena = front->arena}};
    wanted.backward = functions_named(front, "--bwd", options->backward);
    Functions to_check = functions_named(front, "--check", options->checked), all = {0};
    if (!options->forward.count && !options->backward.count && !options->checked.count && !uses_operators(front))
        find_marked(front, &wanted);
    const Functions lists[] = {wanted.forward, wanted.backward, to_check};
    for (size_t i = 0; i < COUNT_OF(lists) && options->wrt.count; i++)
        FOR_EACH (j, lists[i])
            add_once(front, &all, lists[i].items[j]);
    if (!has_errors(front->context))
        read_wrt(front, all);
    request_all(front, wanted.forward, FORWARD_PLAIN);
    request_all(front, wanted.backward, BACKWARD_PLAIN);
    FOR_EACH (i, to_check) {
        const Decl *definition = map_get(&front->decl_of, to_check.items[i]);
        note_request(front, module_derivative(front->module, to_check.items[i], FORWARD_PLAIN), definition->name_at);
        PUSH(front->arena, *checked, to_check.items[i]);
    }
}

/* Whether `function`, or anything that it calls, has a rule or uses a twin; or else reads a global that --wrt names. */
static bool leads_to(Front *front, Function *function, bool to_rule)
{
    Functions functions = {0};
    Map seen = {.arena = front->arena};
    PUSH(front->arena, functions, function);
    FOR_EACH (i, functions) {
        function = functions.items[i];
        if (to_rule && has_rule(function))
            return true;
        for (const Inst *inst = function->body ? function->body->first : NULL; inst;
             inst = next_nested(inst, function->body)) {
            const Global *global = inst->op == OP_GLOBAL ? inst->global : NULL;
            if (global && (to_rule ? global->memory && global->memory->twin : map_number(&front->wrt, global)))
                return true;
            Function *next = inst->op == OP_CALL     ? inst->callee
                             : inst->op == OP_GLOBAL ? inst->global->initializer
                                                     : NULL;
            if (next && !map_number(&seen, next)) {
                map_put_number(&seen, next, 1);
                PUSH(front->arena, functions, next);
            }
        }
    }
    return false;
}

bool leads_to_rule(Front *front, Function *function)
{
    return leads_to(front, function, true);
}

static void check_request(Front *front, Request request)
{
    Function *primal = request.derivative->primal;
    if (has_gradients(front, primal, request.derivative->kind) || primal->unsupported.count ||
        leads_to(front, primal, true))
        return;
    const Span *span = span_at(front, request.token);
    if (!strcmp(primal->name, "main")) {
        report_error(front->context, span, "the derivative of an entry point is supported only for compute shaders");
        report_note(front->context, NULL, "move its arithmetic to a function, and differentiate that");
        return;
    }
    report_error(front->context, span, "'%s' has nothing to differentiate", primal->name);
    report_note(front->context, NULL,
                has_gradients(front, primal, FORWARD_PLAIN) && kind_is_paired(request.derivative->kind)
                    ? "mark its structs ': IDifferentiable'"
                    : "neither its parameters nor its result carry a gradient");
}

void check_requests(Front *front)
{
    FOR_EACH (i, front->requests)
        check_request(front, front->requests.items[i]);
    for (size_t i = 0; i < front->pending_globals.count && front->wrt.count; i++) {
        const Global *global = front->pending_globals.items[i]->global;
        if (!global->initializer || !leads_to(front, global->initializer, false))
            continue;
        report_error(front->context, global->span, "a gradient through the initializer of '%s' is not supported",
                     global->stem);
        report_note(front->context, NULL, "it reads a global that --wrt names: compute it in a function instead");
    }
}
