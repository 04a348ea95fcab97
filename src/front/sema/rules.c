/* The user's own derivatives. The name in an attribute is resolved as a call would be, with the arguments that the
 * rule must take; then the two signatures must agree exactly. */
#include "front/lower/calls.h"
#include "front/lower/intrinsics.h"
#include "front/sema/definitions.h"
#include "front/sema/scopes.h"
#include "front/sema/templates.h"
#include "front/slang/slang.h"
#include "front/syntax/skip.h"

/* An attribute that names a rule, or names the function that a rule is for. */
typedef struct Link {
    Decl *decl;
    uint32_t token;
    Function *primal;
} Link;

typedef VEC(Link) Links;

/* The word of its direct form. */
static Word role_at(const Front *front, uint32_t token)
{
    Word word = word_at(front, token);
    if (word == W_FWD_DIFF || word == W_BWD_DIFF || word == W_APPLY)
        return word == W_FWD_DIFF ? W_FORWARD_RULE : W_BACKWARD_RULE;
    return word >= W_FORWARD_RULE_OF ? word - (W_FORWARD_RULE_OF - W_FORWARD_RULE) : word;
}

static const char *role_name(Word role)
{
    return role == W_FORWARD_RULE    ? "forward derivative"
           : role == W_BACKWARD_RULE ? "backward derivative"
                                     : "substitute";
}

static Function **slot_of(Function *primal, Word role)
{
    return role == W_FORWARD_RULE    ? &primal->rules.forward
           : role == W_BACKWARD_RULE ? &primal->rules.backward
                                     : &primal->rules.substitute;
}

bool has_rule(const Function *function)
{
    return function->rules.forward || function->rules.backward || function->rules.substitute;
}

/* The signature that a rule must have. */
static Function expected_rule(Front *front, Function *primal, Word role)
{
    if (role == W_SUBSTITUTE)
        return *primal;
    Function expected =
        *module_derivative(front->module, primal, role == W_FORWARD_RULE ? FORWARD_PAIRS : BACKWARD_PAIRS);
    if (role == W_BACKWARD_RULE)
        expected.result = type_void(front->types);
    return expected;
}

static bool same_params(const Function *a, const Function *b)
{
    for (size_t i = 0; i < a->params.count && i < b->params.count; i++)
        if (a->params.items[i].type != b->params.items[i].type ||
            a->params.items[i].direction != b->params.items[i].direction)
            return false;
    return a->params.count == b->params.count;
}

static bool rule_fits(Front *front, const Function *rule, Function *primal, Word role)
{
    Function expected = expected_rule(front, primal, role);
    return same_params(rule, &expected) &&
           (rule->result == expected.result || (role == W_BACKWARD_RULE && rule->result == primal->result));
}

static void note_expected(Front *front, Function *primal, Name rule, Word role)
{
    Function expected = expected_rule(front, primal, role);
    report_note(front->context, primal->is_built_in ? NULL : primal->span, "for this '%s', expected '%s'", primal->name,
                spell_function(front, rule, &expected));
}

static void report_misfit(Front *front, uint32_t token, Name rule, Name primal)
{
    report_error(front->context, span_at(front, token), "'%s' does not have the signature of a %s of '%s'", rule,
                 role_name(role_at(front, token)), primal);
}

static void attach(Front *front, Function *primal, Function *rule, uint32_t token)
{
    Word role = role_at(front, token);
    Function **slot = slot_of(primal, role);
    if (*slot && *slot != rule) {
        report_error(front->context, span_at(front, token), "'%s' has a second %s", primal->name, role_name(role));
        report_note(front->context, (*slot)->span, "the first is '%s'", (*slot)->name);
        give_up(front);
    }
    if (rule == primal)
        fail(front, token, "'%s' cannot be its own %s", primal->name, role_name(role));
    *slot = rule;
}

/* A call of what the attribute names. */
static Call named_call(Front *front, const Link *link)
{
    visit(front, link->decl, link->token + 1);
    front->now.sees_later = true;
    begin_scratch(front);
    expect(front, W_PAREN, "'(' and the name of a function");
    Call call = call_of(front, parse_callee(front));
    expect(front, W_CLOSE_PAREN, "')' after the name of the function");
    call.with_object = true;
    if (!call.path.decl && !map_get(&front->language.functions, call.path.name))
        fail_undeclared(front, &call.path, "function");
    return call;
}

/* Slang spells the Differential of any interface `IDifferentiable`. */
static void give_erased_type(Front *front, Decl *rule, const Function *expected)
{
    FOR_EACH (i, expected->params) {
        const Type *type = expected->params.items[i].type;
        if (rule && !rule->signature && type->differential_of && is_interface(front, type->differential_of)) {
            rule->rule.erased = type;
            rule->unreadable = false;
        }
    }
}

static void link_named_rule(Front *front, void *data)
{
    const Link *link = data;
    Word role = role_at(front, link->token);
    Function *primal = link->primal, expected = expected_rule(front, primal, role);
    Call call = named_call(front, link);
    call.arguments = arguments_for(front, &expected, link->token);
    give_erased_type(front, call.path.decl, &expected);
    Function *rule = choose_overload(front, &call).function;
    if (!rule && !call.path.arguments.count && link->decl->arguments.count) {
        call.path.arguments = link->decl->arguments;
        rule = choose_overload(front, &call).function;
    }
    if (!rule && role == W_SUBSTITUTE && find_built_in(front, call.path.name, call.arguments.count))
        rule = built_in_function(front, &call.path, call.arguments);
    if (!rule || !rule_fits(front, rule, primal, role)) {
        report_misfit(front, link->token, call.path.name, primal->name);
        note_expected(front, primal, call.path.name, role);
        give_up(front);
    }
    attach(front, primal, rule, link->token);
}

/* It takes what its function does. */
static void link_apply(Front *front, const Link *link)
{
    Call call = named_call(front, link);
    give_object(front, link->decl, call.path.decl);
    Function *apply = function_of(front, link->decl);
    call.arguments = arguments_for(front, apply, link->token);
    Function *primal = choose_overload(front, &call).function;
    if (!primal || !same_params(apply, primal))
        fail(front, link->token, "this '__apply' does not have the parameters of '%s'", call.path.name);
    attach(front, primal, rule_for_apply(front, apply, primal, link->token), link->token);
}

static void link_named_primal(Front *front, void *data)
{
    const Link *link = data;
    if (word_at(front, link->token) == W_APPLY) {
        link_apply(front, link);
        return;
    }
    Word role = role_at(front, link->token);
    Function *rule = function_of(front, link->decl);
    Call call = named_call(front, link);
    call.arguments = arguments_for(front, rule, link->token);
    if (role != W_SUBSTITUTE)
        PUSH(front->arena, call.operators, role == W_FORWARD_RULE ? FORWARD_PAIRS : BACKWARD_PAIRS);
    Function *primal = choose_overload(front, &call).function;
    if (primal && role != W_SUBSTITUTE)
        primal = primal->primal;
    if (!primal && role == W_SUBSTITUTE && find_built_in(front, call.path.name, call.arguments.count))
        primal = built_in_function(front, &call.path, call.arguments);
    if (primal && rule_fits(front, rule, primal, role)) {
        attach(front, primal, rule, link->token);
        return;
    }
    report_misfit(front, link->token, rule->name, call.path.name);
    if (primal)
        note_expected(front, primal, rule->name, role);
    for (Decl *decl = call.path.decl; decl && !primal; decl = decl->older)
        if (decl->kind == DECL_FUNCTION && !decl->template_at && !decl->is_specialization && try_signature(front, decl))
            note_expected(front, function_of(front, decl), rule->name, role);
}

uint32_t target_of(const Front *front, uint32_t attribute)
{
    uint32_t at = attribute + 2;
    for (uint32_t next;
         next = skip_angles(front, at + 1), word_at(front, next) == W_SCOPE || word_at(front, next) == W_DOT;)
        at = next + 1;
    return at;
}

/* A template with an `Of` attribute is the rule of each function of that name that an instance of it fits. */
static void link_template_rule(Front *front, void *data)
{
    const Link *link = data;
    Word role = role_at(front, link->token);
    bool is_apply = word_at(front, link->token) == W_APPLY;
    Function *primal = link->primal, expected = is_apply ? *primal : expected_rule(front, primal, role);
    const Decl *definition = map_get(&front->decl_of, primal);
    uint32_t target = target_of(front, link->token);
    visit(front, link->decl, target);
    front->now.sees_later = true;
    const Decl *named = lookup(front, text_at(front, target), target);
    if (definition && target == link->token + 2 && (!named || home_of(named) != home_of(definition)))
        return;
    Call call = {.path = {.token = target}, .arguments = arguments_for(front, &expected, target), .with_object = true};
    Decl *instance = instance_for(front, link->decl, &call);
    /* What its signature does not tell, the function's own arguments may, or its struct's. */
    for (const Decl *source = definition; source && !instance; source = enclosing_struct(source->scope)) {
        call.path.arguments = source->arguments;
        instance = instance_for(front, link->decl, &call);
    }
    Function *rule = instance ? function_of(front, instance) : NULL;
    if (rule && (is_apply ? same_params(rule, primal) : rule_fits(front, rule, primal, role))) {
        link->decl->rule.fits = true;
        if (!*slot_of(primal, role) && instance->form == FORM_RULE)
            link_named_primal(front, &(Link){.decl = instance, .token = link->token});
        else if (!*slot_of(primal, role))
            attach(front, primal, rule, link->token);
    } else if (!link->decl->rule.misfit && definition) {
        link->decl->rule.misfit = primal;
    }
}

void link_rules(Front *front, Function *function)
{
    if (map_number(&front->reach.linked, function))
        return;
    map_put_number(&front->reach.linked, function, 1);
    Decl *definition = map_get(&front->decl_of, function);
    for (Word word = W_FORWARD_RULE; definition && word <= W_SUBSTITUTE; word++) {
        Link link = {definition, function_attribute(front, definition, word), function};
        if (link.token)
            attempt(front, link_named_rule, &link);
    }
    const Links *links = map_get(&front->rules_of, definition ? definition->name : function->name);
    for (size_t i = 0; links && i < links->count; i++) {
        Link link = {links->items[i].decl, links->items[i].token, function};
        Decl *owner = enclosing_struct(link.decl->scope);
        bool is_in_pattern = owner && is_rewritten(owner) && is_pattern(owner);
        if (is_in_pattern)
            link.decl = definition ? counterpart(front, link.decl, definition) : NULL;
        if (link.decl && (link.decl->template_at || is_in_pattern))
            attempt(front, link.decl->template_at ? link_template_rule : link_named_primal, &link);
    }
}

static void link_declared(Front *front, void *decl)
{
    link_rules(front, function_of(front, decl));
}

static void index_rule(Front *front, Link link)
{
    uint32_t target = target_of(front, link.token);
    Name name = accessor_at(front, target - 2) ? accessor_at(front, target - 2) : text_at(front, target);
    Links *links = map_get(&front->rules_of, name);
    if (!links)
        map_put(&front->rules_of, name, links = NEW(front->arena, Links));
    PUSH(front->arena, *links, link);
    if (!is_pattern(link.decl))
        attempt(front, link_named_primal, &link);
    else if (!link.decl->template_at && !is_rewritten(link.decl))
        report_error(front->context, span_at(front, link.token),
                     "'%s' in a template struct or on a specialization is not supported", text_at(front, link.token));
    else if (!map_get(&front->namesakes, name) && !map_get(&front->language.functions, name))
        report_error(front->context, span_at(front, target_of(front, link.token)), "undeclared function '%s'", name);
}

static bool is_attribute(const Front *front, uint32_t at, Word first, Word last)
{
    return word_at(front, at) >= first && word_at(front, at) <= last && word_at(front, at + 1) == W_PAREN;
}

void index_rules(Front *front)
{
    FOR_EACH (i, front->functions) {
        Decl *decl = front->functions.items[i];
        if (decl->form == FORM_RULE)
            index_rule(front, (Link){.decl = decl, .token = decl->name_at});
        for (uint32_t at = decl->first; at < decl->type_at; at++)
            if (is_attribute(front, at, W_FORWARD_RULE_OF, W_SUBSTITUTE_OF))
                index_rule(front, (Link){.decl = decl, .token = at});
    }
}

void check_rules(Front *front)
{
    FOR_EACH (i, front->functions) {
        Decl *decl = front->functions.items[i];
        for (uint32_t at = decl->first; at < decl->type_at && !decl->slang.obstacle; at++) {
            if (is_attribute(front, at, W_FORWARD_RULE, W_SUBSTITUTE) && !is_pattern(decl) &&
                !is_imported(front, decl) && try_signature(front, decl))
                attempt(front, link_declared, decl);
            bool names_primal = is_attribute(front, at, W_FORWARD_RULE_OF, W_SUBSTITUTE_OF) || at == decl->name_at;
            if (names_primal && decl->rule.misfit && !decl->rule.fits) {
                report_misfit(front, at, decl->name, decl->rule.misfit->name);
                note_expected(front, decl->rule.misfit, decl->name, role_at(front, at));
            }
        }
    }
}
