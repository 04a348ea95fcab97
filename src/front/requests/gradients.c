/* Whether a request has anything to differentiate, and the ways by which a gradient would leave its derivative unseen:
 * an initializer, a resource under another name, and a second declaration of one binding. */
#include "front/interface/kernels.h"
#include "front/requests/requests.h"
#include "front/sema/definitions.h"
#include "front/sema/unread.h"
#include "ir/signature.h"

bool has_gradients(Front *front, const Function *primal, DerivativeKind kind)
{
    FOR_EACH (i, primal->params)
        if (param_differential(front->module, primal, i, kind))
            return true;
    return result_differential(front->module, primal, kind);
}

static bool is_twinned(const Global *global)
{
    return global->memory && global->memory->twin && !global->memory->is_shared;
}

bool may_send_gradients(const Effects *effects)
{
    FOR_EACH (i, effects->named)
        if (is_twinned(effects->named.items[i]))
            return true;
    return effects->has_rules;
}

static bool holds_type(const Type *whole, const Type *part)
{
    for (uint32_t i = 0; whole->kind == TYPE_STRUCT && i < whole->count; i++)
        if (!whole->fields[i].no_diff && holds_type(whole->fields[i].type, part))
            return true;
    return whole == part || (whole->kind == TYPE_ARRAY && holds_type(whole->element, part));
}

/* A resource with a twin that a variable of that type may stand for, or NULL. */
static const Global *twinned_like(Front *front, const Type *type, bool is_from_outside)
{
    FOR_EACH (i, front->module->twinned) {
        const Global *resource = front->module->twinned.items[i];
        const Type *own = resource->reference ? resource->reference->type : resource->type;
        if (own->kind == TYPE_RESOURCE && holds_type(type, own) &&
            (is_from_outside || may_be_passed_on(front, resource)))
            return resource;
    }
    return NULL;
}

static void refuse_alias(Front *front, const Span *span, Name alias, const Global *resource)
{
    report_error(front->context, span, "'%s' may stand for '%s', whose twin a derivative could not find: not supported",
                 alias, resource->name);
    report_note(front->context, NULL, "use '%s' by its own name; or, if '%s' needs no gradient, mark it no_diff",
                resource->name, alias);
}

static void check_parameters(Front *front, RequestSite request)
{
    const Function *primal = request.derivative->primal;
    FOR_EACH (i, primal->params) {
        const Param *param = &primal->params.items[i];
        const Global *resource = param->no_diff || has_rule(primal)
                                     ? NULL
                                     : twinned_like(front, param->type, !kind_is_paired(request.derivative->kind));
        if (resource)
            refuse_alias(front, primal->span, param->name, resource);
    }
}

static void check_variable(Front *front, const Global *global, bool is_in_kernel)
{
    const Decl *decl = map_get(&front->decl_of, global);
    if (!decl || global->memory || global->referent || is_qualified(decl, W_NO_DIFF))
        return;
    const Global *resource = twinned_like(front, global->type, false);
    if (resource) {
        refuse_alias(front, global->span, global->name, resource);
        return;
    }
    for (size_t i = 0; global->reach && i < global->reach->named.count; i++) {
        const Global *read = global->reach->named.items[i];
        /* A function takes what a mutable global holds on entry for a constant, but a kernel starts before that. */
        if (map_number(&front->asked.wrt, read) || (is_twinned(read) && (is_in_kernel || !global->written))) {
            report_error(front->context, global->span, "a gradient through the initializer of '%s' is not supported",
                         global->stem);
            report_note(front->context, NULL,
                        "it reads '%s', which carries gradients: compute it in a function instead", read->name);
            return;
        }
    }
}

/* Two declarations of one binding are harmless only if both are just read, and they have the same twin or none. */
static bool are_harmless_aliases(const Effects *effects, const Global *a, const Global *b)
{
    const Twin *left = a->memory->twin, *right = b->memory->twin;
    if (use_of(effects, a).writing || use_of(effects, b).writing || !left != !right)
        return false;
    return !left || shares_binding(left->global, right->global);
}

static void refuse_binding(Front *front, const Global *second, const Global *first)
{
    report_error(front->context, second->span,
                 "'%s' has the binding of '%s', and gradients through two declarations of one buffer are not supported",
                 second->name, first->name);
    report_note(front->context, first->span, "use only one of them in the code that is differentiated");
}

static void check_bindings(Front *front, const Effects *effects)
{
    Globals bound = {0};
    FOR_EACH (i, effects->named) {
        Global *global = effects->named.items[i];
        if (!global->memory || !global->memory->binding || global->memory->is_twin)
            continue;
        FOR_EACH (k, bound)
            if (shares_binding(global, bound.items[k]) && !are_harmless_aliases(effects, global, bound.items[k]))
                refuse_binding(front, global, bound.items[k]);
        /* Several entry points may each have a resource of their own at one register. */
        for (size_t k = 0; is_one_shader(front) && !global->memory->twin && k < front->module->twinned.count; k++)
            if (shares_binding(global, front->module->twinned.items[k]))
                refuse_binding(front, global, front->module->twinned.items[k]);
        PUSH(front->arena, bound, global);
    }
}

void check_globals_in_use(Front *front, const Effects *effects, bool is_of_kernel)
{
    FOR_EACH (i, effects->named)
        check_variable(front, effects->named.items[i], is_of_kernel);
    check_bindings(front, effects);
}

static void check_request(Front *front, RequestSite request)
{
    Function *primal = request.derivative->primal;
    size_t reported = front->context->diagnostics.count;
    Effects effects = effects_of(front->arena, primal, EDGES_WITH_RULES);
    check_parameters(front, request);
    check_globals_in_use(front, &effects, false);
    if (has_gradients(front, primal, request.derivative->kind) || primal->unread.reasons.count ||
        may_send_gradients(&effects) || front->context->diagnostics.count > reported)
        return;
    report_error(front->context, span_at(front, request.token), "'%s' has nothing to differentiate", primal->name);
    report_note(front->context, NULL,
                has_gradients(front, primal, FORWARD_PLAIN) && kind_is_paired(request.derivative->kind)
                    ? "mark its structs ': IDifferentiable'"
                    : "neither its parameters nor its result carry a gradient");
}

void check_requests(Front *front)
{
    FOR_EACH (i, front->asked.requests)
        check_request(front, front->asked.requests.items[i]);
}
