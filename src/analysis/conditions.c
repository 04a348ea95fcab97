#include "analysis/conditions.h"

#include <string.h>

#include "ir/fold.h"

enum { DEEPEST_MATCH = 8, DEEPEST_CONDITION = 8 };

/* Each branch loads a uniform for itself, so equal values need not be one. */
static bool is_same_value(const Value *a, const Value *b, int depth)
{
    if (a == b)
        return true;
    if (!depth || a->kind != VALUE_RESULT || b->kind != VALUE_RESULT || a->type != b->type || a->index != b->index)
        return false;
    const Inst *left = a->inst, *right = b->inst;
    if (left->op != right->op || !is_pure(left) || left->operands.count != right->operands.count ||
        memcmp(left->lanes.at, right->lanes.at, left->lanes.count) != 0 ||
        (left->op == OP_CALL && left->callee != right->callee) ||
        (left->op == OP_GLOBAL && left->global != right->global))
        return false;
    FOR_EACH (i, left->operands)
        if (!is_same_value(left->operands.items[i], right->operands.items[i], depth - 1))
            return false;
    return true;
}

bool is_same_lane(Lane a, Lane b)
{
    return a.value && b.value ? a.index == b.index && is_same_value(a.value, b.value, DEEPEST_MATCH)
                              : a.value == b.value;
}

/* What follows where `condition` is `truth`. */
static void add_comparisons(Arena *arena, LaneTests *known, Lane condition, bool truth, int depth)
{
    condition = lane_source(condition);
    const Inst *inst = depth && condition.value->kind == VALUE_RESULT ? condition.value->inst : NULL;
    Op op = inst ? inst->op : OP_COUNT;
    Value *const *x = inst ? inst->operands.items : NULL;
    if (op == OP_NOT) {
        add_comparisons(arena, known, (Lane){x[0], condition.index}, !truth, depth - 1);
    } else if (op == (truth ? OP_AND : OP_OR)) {
        FOR_EACH (i, inst->operands)
            add_comparisons(arena, known, (Lane){x[i], condition.index}, truth, depth - 1);
    } else if (op == (truth ? OP_ALL : OP_ANY) && x[0]->type->kind != TYPE_MATRIX) {
        for (uint32_t lane = 0; lane < x[0]->type->count; lane++)
            add_comparisons(arena, known, (Lane){x[0], lane}, truth, depth - 1);
    } else if (op == OP_IF && is_number(inst->regions[truth]->yields.items[condition.value->index], !truth)) {
        /* This is `&&` or `||`, with a right side that may be skipped. */
        add_comparisons(arena, known, (Lane){x[0], 0}, truth, depth - 1);
        add_comparisons(arena, known, (Lane){inst->regions[!truth]->yields.items[condition.value->index], 0}, truth,
                        depth - 1);
    } else if (inst && opposite_test(op) != OP_COUNT && !type_is_float(x[0]->type) && !type_is_bool(x[0]->type)) {
        PUSH(arena, *known,
             (LaneTest){truth ? op : opposite_test(op), {x[0], condition.index}, {x[1], condition.index}});
    } else {
        PUSH(arena, *known, (LaneTest){truth ? OP_EQUAL : OP_NOT_EQUAL, .left = condition});
    }
}

LaneTests comparisons_at(Arena *arena, const Inst *inst)
{
    LaneTests known = {0};
    for (const Region *region = inst->parent; region->owner; region = region->owner->parent) {
        const Inst *owner = region->owner;
        if (owner->op == OP_IF)
            add_comparisons(arena, &known, (Lane){owner->operands.items[0], 0}, region == owner->regions[0],
                            DEEPEST_CONDITION);
        else if (owner->counter.test != OP_LOOP)
            PUSH(arena, known,
                 (LaneTest){owner->counter.test, {region->params.items[0], 0}, {owner->operands.items[LOOP_END], 0}});
    }
    return known;
}
