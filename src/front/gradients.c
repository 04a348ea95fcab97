/* Whether a request has anything to differentiate, and whether --wrt would lose a gradient in an initializer. */
#include <string.h>

#include "front/requests.h"
#include "ir/kernel.h"
#include "ir/signature.h"

bool has_gradients(Front *front, const Function *primal, DerivativeKind kind)
{
    FOR_EACH (i, primal->params)
        if (param_differential(front->module, primal, i, kind))
            return true;
    return result_differential(front->module, primal, kind);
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
        leads_to_rule(front, primal))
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
