#include "back/text/repeats.h"

#include "back/layout/layout.h"
#include "ir/describe.h"

enum { LARGEST_REPEATED_FUNCTION = 48 };

/* In instructions, with all that it calls. Anything but arithmetic counts as too many. */
static size_t flat_size(const Function *function, size_t room)
{
    size_t size = 1;
    if (!function->body || function->rules.forward || function->rules.backward)
        return room + 1;
    for (const Inst *inst = function->body->first; inst && size <= room; inst = inst->next)
        size += !is_pure(inst) ? room : inst->op == OP_CALL ? flat_size(inst->callee, room - size) : 1;
    return size;
}

bool is_plain_arithmetic(const Function *function)
{
    return function->helper || flat_size(function, LARGEST_REPEATED_FUNCTION) <= LARGEST_REPEATED_FUNCTION;
}

typedef struct Repeater {
    Emitter *emitter;
    Table copies;
} Repeater;

static bool is_in_same_trip(const Region *inner, const Region *outer)
{
    while (inner != outer && inner->owner->op != OP_LOOP)
        inner = inner->owner->parent;
    return inner == outer;
}

/* What stands for `value` in the backward step `user`. */
static Value *repeated(Repeater *repeater, Inst *user, Value *value)
{
    const Inst *inst = value->kind == VALUE_RESULT && !value->named_by_user ? value->inst : NULL;
    if (!inst || !inst->statement || inst->statement->reversed != user->statement || !is_pure(inst) ||
        !is_expression(repeater->emitter->dialect, inst) || inst->is_precise ||
        !is_in_same_trip(user->parent, inst->parent))
        return value;
    if (inst->op == OP_CALL ? !is_plain_arithmetic(inst->callee) : !belongs_to_statement(inst->op, value->type))
        return value;
    Value *copy = table_get(&repeater->copies, value->serial);
    if (copy && region_within(user->parent, value_region(copy)))
        return copy;
    Values operands = values_copy(table_arena(&repeater->copies), inst->operands);
    FOR_EACH (i, operands)
        operands.items[i] = repeated(repeater, user, operands.items[i]);
    Builder builder = builder_at(repeater->emitter->module, user->parent, user);
    Inst *again = build_inst(&builder, inst->op, operands);
    again->lanes = inst->lanes;
    again->callee = inst->callee;
    copy = name_value(add_result(builder.module, again, value->type), describe_value(builder.module, value), false);
    table_put(&repeater->copies, value->serial, copy);
    return copy;
}

void repeat_in_backward_steps(Emitter *emitter, Function *function)
{
    Arena *scratch = arena_create_under(emitter->arena);
    Repeater repeater = {emitter, table_in(scratch)};
    FOR_NESTED (inst, function->body)
        for (size_t i = 0;
             i < inst->operands.count && inst->statement && inst->statement->is_reversed && inst->op != OP_LOOP; i++)
            inst->operands.items[i] = repeated(&repeater, inst, inst->operands.items[i]);
    arena_destroy(scratch);
}
