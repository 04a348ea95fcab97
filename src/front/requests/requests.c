/* What is asked for: by flags, or else by [Differentiable]. */
#include "front/requests/requests.h"

#include <string.h>

#include "front/interface/kernels.h"
#include "front/lower/calls.h"
#include "front/lower/reach.h"
#include "front/sema/definitions.h"
#include "front/sema/templates.h"
#include "front/syntax/skip.h"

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

void note_request(Front *front, Function *derivative, uint32_t token)
{
    PUSH(front->arena, front->asked.requests, (RequestSite){derivative, token});
    reach_function(front, derivative);
}

static void refuse_taken_name(Front *front, const Function *derivative)
{
    const Decl *definition = map_get(&front->decl_of, derivative->primal);
    const Scope *scope = home_of(definition);
    while (scope->kind != SCOPE_NAMESPACE)
        scope = scope->parent;
    if (map_number(&front->file->macro_names, derivative->name))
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
static void refuse_same_signature(Front *front, const Function *derivative, Functions namesakes)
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

static void refuse_other_stage(Front *front, const Function *entry)
{
    report_error(front->context, entry->span,
                 "the derivative of 'main' is supported only in a compute or a fragment shader");
    report_note(
        front->context, NULL, "%s",
        front->module->stage
            ? "move its arithmetic to a function, and differentiate that"
            : "if this is one, say so with --stage comp or --stage frag; else differentiate a function that it calls");
}

static void request_all(Front *front, Functions primals, DerivativeKind kind)
{
    FOR_EACH (i, primals) {
        if (is_entry_point(front, primals.items[i])) {
            request_kernel(front, primals.items[i], kind);
            continue;
        }
        if (!front->hlsl && !strcmp(primals.items[i]->name, "main")) {
            refuse_other_stage(front, primals.items[i]);
            continue;
        }
        Function *derivative = module_derivative(front->module, primals.items[i], kind);
        const Decl *definition = map_get(&front->decl_of, primals.items[i]);
        Functions *namesakes = map_get(&front->asked.plain_names, derivative->name);
        if (!namesakes)
            map_put(&front->asked.plain_names, derivative->name, namesakes = NEW(front->arena, Functions));
        refuse_same_signature(front, derivative, *namesakes);
        PUSH(front->arena, *namesakes, derivative);
        PUSH(front->arena, front->module->requested, derivative);
        map_put_number(&front->asked.watched, derivative->name, 1);
        refuse_taken_name(front, derivative);
        note_request(front, derivative, definition->name_at);
    }
}

void read_requests(Front *front, Functions *checked)
{
    const FrontOptions *options = front->options;
    read_no_diff(front);
    read_edge_flags(front);
    Wanted wanted = {.forward = functions_named(front, "--fwd", options->forward), .seen = {.arena = front->arena}};
    wanted.backward = functions_named(front, "--bwd", options->backward);
    Functions named = functions_named(front, "--check", options->checked), to_check = {0}, all = {0};
    Functions *on_device = &front->map->checked_entry_points;
    FOR_EACH (i, named)
        add_once(front, is_entry_point(front, named.items[i]) ? on_device : &to_check, named.items[i]);
    if (!options->forward.count && !options->backward.count && !options->checked.count && !uses_operators(front))
        find_marked(front, &wanted);
    const Functions lists[] = {wanted.forward, wanted.backward, to_check};
    for (size_t i = 0; i < COUNT_OF(lists) && options->wrt.count; i++)
        FOR_EACH (j, lists[i])
            add_once(front, &all, lists[i].items[j]);
    if (!has_errors(front->context) && (all.count || !on_device->count))
        read_wrt(front, all);
    request_all(front, wanted.forward, FORWARD_PLAIN);
    request_all(front, wanted.backward, BACKWARD_PLAIN);
    FOR_EACH (i, to_check) {
        const Decl *definition = map_get(&front->decl_of, to_check.items[i]);
        note_request(front, module_derivative(front->module, to_check.items[i], FORWARD_PLAIN), definition->name_at);
        PUSH(front->arena, *checked, to_check.items[i]);
    }
}
