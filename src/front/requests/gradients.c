/* Whether a request has anything to differentiate, and the ways by which a gradient would leave its derivative unseen:
 * an initializer, and a resource under another name. */
#include "front/interface/bindings.h"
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
    if (!decl || global->memory || global->referent || global->members || is_qualified(decl, W_NO_DIFF))
        return;
    const Global *resource = twinned_like(front, global->type, false);
    if (resource) {
        refuse_alias(front, global->span, global->name, resource);
        return;
    }
    for (size_t i = 0; global->reach && i < global->reach->named.count && !(is_in_kernel && global->is_stored_again);
         i++) {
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

/* Whether it carries a gradient, and gives the same value when the kernel runs it once more. */
static bool is_to_run_again(Front *front, const Global *global, const Effects *effects)
{
    bool carries = false;
    FOR_EACH (i, global->reach->named) {
        const Global *read = global->reach->named.items[i];
        if (read->memory && use_of(effects, read).writing)
            return false;
        carries |= is_twinned(read) || map_number(&front->asked.wrt, read);
    }
    return carries && !global->reach->has_other_effects && !type_contains(global->type, TYPE_RESOURCE);
}

void choose_initializers(Front *front, Kernel *kernel, const Effects *effects)
{
    Decls globals = all_globals(front);
    FOR_EACH (i, globals) {
        const Reach *reach = initializer_reach(front, globals.items[i]);
        if (reach && reach->written.count)
            return;
    }
    FOR_EACH (i, globals) {
        Global *global = globals.items[i]->global;
        bool is_named = false;
        FOR_EACH (k, effects->named)
            is_named |= effects->named.items[k] == global;
        if (!is_named || !global->initializer || !global->reach || global->memory ||
            is_qualified(globals.items[i], W_NO_DIFF) || !is_to_run_again(front, global, effects))
            continue;
        global->storage = STORAGE_PRIVATE;
        global->is_stored_again = true;
        PUSH(front->arena, kernel->initialized, global);
    }
}

void check_globals_in_use(Front *front, const Effects *effects, bool is_of_kernel)
{
    FOR_EACH (i, effects->named) {
        check_variable(front, effects->named.items[i], is_of_kernel);
        check_chosen_fields(front, effects->named.items[i], use_of(effects, effects->named.items[i]));
    }
}

static void check_request(Front *front, RequestSite request)
{
    Function *primal = request.derivative->primal;
    size_t reported = front->context->diagnostics.count;
    Effects effects = effects_on_buffers(front, primal);
    check_parameters(front, request);
    check_globals_in_use(front, &effects, false);
    if (has_gradients(front, primal, request.derivative->kind) || may_send_gradients(&effects) ||
        front->context->diagnostics.count > reported)
        return;
    FOR_EACH (i, primal->unread.reasons)
        PUSH(front->arena, front->context->diagnostics, primal->unread.reasons.items[i]);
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
