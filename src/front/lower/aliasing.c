/* DXC passes a method's object by reference, and the IR passes a copy. The two differ only where the method reaches its
 * object under a second name too, and such a call is refused. */
#include "analysis/calls.h"
#include "front/lower/calls.h"

static const char way_out[] = "call the method on a local copy of the object, and assign that back";

/* The global that a place lies in, or whose resource it lies in; else NULL. */
static const Global *global_under(Value *place)
{
    Value *root = place_root(place);
    if (defined_by(root, OP_LOAD))
        return global_under(root->inst->operands.items[0]);
    return defined_by(root, OP_GLOBAL) ? root->inst->global : NULL;
}

static size_t steps_in(const Value *place)
{
    return defined_by(place, OP_ELEMENT) ? 1 + steps_in(place->inst->operands.items[0]) : 0;
}

/* Whether two places in one variable lie behind different fields, or different constant indices. */
static bool lie_apart(const Value *a, const Value *b)
{
    size_t in_a = steps_in(a), in_b = steps_in(b);
    if (!in_a || !in_b)
        return false;
    Value *const *x = a->inst->operands.items, *const *y = b->inst->operands.items;
    if (in_a != in_b)
        return lie_apart(in_a > in_b ? x[0] : a, in_a > in_b ? b : y[0]);
    return (x[1]->kind == VALUE_CONSTANT && y[1]->kind == VALUE_CONSTANT && x[1] != y[1]) || lie_apart(x[0], y[0]);
}

static bool may_overlap(Value *a, Value *b)
{
    bool is_one_variable = place_root(a) == place_root(b) || (global_under(a) && global_under(a) == global_under(b));
    return is_one_variable && !lie_apart(a, b);
}

void note_object(Front *front, Function *method, Operands arguments, uint32_t token)
{
    Value *object = arguments.items[0].place;
    if (!object || front->now.typing_only)
        return;
    for (size_t i = 1; i < arguments.count; i++) {
        const Param *param = &method->params.items[i];
        bool is_shared = (param->direction & DIRECTION_OUT) || param->type->writable;
        if (is_shared && arguments.items[i].place && may_overlap(object, arguments.items[i].place))
            unsupported(front, arguments.items[i].token,
                        format_string(front->arena,
                                      "an argument that '%s' may change, and that may be part of its object",
                                      method->name),
                        way_out);
    }
    if (!global_under(object))
        return;
    /* The method may not be lowered yet, so the place must outlast the source form that it lies in. */
    Region *body = front->now.builder->region;
    while (body->owner)
        body = body->owner->parent;
    hold_body(body);
    PUSH(front->arena, front->global_objects, (GlobalObject){method, object, token});
}

static bool conflicts(const Inst *inst, const void *data)
{
    const GlobalObject *call = data;
    bool changes_object = call->method->params.items[0].direction & DIRECTION_OUT;
    if (inst->op == OP_ELEMENT || (inst->op == OP_LOAD && (!changes_object || inst->results.items[0]->type->writable)))
        return false;
    FOR_EACH (i, inst->operands) {
        Value *operand = inst->operands.items[i];
        bool is_place = defined_by(operand, OP_GLOBAL) || defined_by(operand, OP_ELEMENT) || operand->type->writable;
        if (is_place && may_overlap(call->object, operand))
            return true;
    }
    return false;
}

void check_global_objects(Front *front)
{
    FOR_EACH (i, front->global_objects) {
        const GlobalObject *call = &front->global_objects.items[i];
        const Inst *use = find_inst(front->module, call->method, EDGES_AS_WRITTEN, conflicts, call);
        if (!use)
            continue;
        report_error(front->context, span_at(front, call->token),
                     "a method that reaches its own object through '%s' while that changes is not supported",
                     global_under(call->object)->name);
        report_note(front->context, use->span, "'%s' leads here", call->method->name);
        report_note(front->context, NULL, "%s", way_out);
    }
    front->global_objects.count = 0;
}
