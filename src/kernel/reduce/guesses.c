/* What indices are likely to do. The code that acts on a guess tests it as it runs, so a wrong one only costs time. */
#include "analysis/threads.h"
#include "ir/build.h"
#include "ir/evaluate.h"
#include "kernel/reduce/reduce.h"

enum { DEEPEST_INDEX = 12 };

/* Through conversions too. */
static Lane loose_source(Lane lane)
{
    for (lane = lane_source(lane); defined_by(lane.value, OP_CONVERT);)
        lane = lane_source((Lane){lane.value->inst->operands.items[0], lane.index});
    return lane;
}

static bool moves_along_x(const Kernel *kernel, Lane lane, int depth)
{
    lane = loose_source(lane);
    const Value *value = lane.value;
    if (role_of(kernel, value) || !value_region(value) || depth <= 0)
        return axes_of_role(role_of(kernel, value), lane.index) & ALONG_X;
    if (value->kind == VALUE_PARAM) {
        const Inst *loop = value->region->owner;
        lane.value = !loop ? NULL : value->index ? carried_first(value) : loop->operands.items[LOOP_START];
        return loop && moves_along_x(kernel, lane, depth - 1);
    }
    /* After a division, many neighbours have one index. */
    const Inst *inst = value->inst;
    bool is_lanewise = op_info(inst->op)->shape == SHAPE_LANEWISE || inst->op == OP_SELECT;
    for (size_t i = 0; is_lanewise && inst->op != OP_DIV && inst->op != OP_SHIFT_RIGHT && i < inst->operands.count; i++)
        if (moves_along_x(kernel, (Lane){inst->operands.items[i], lane.index}, depth - 1 - (inst->operands.count > 2)))
            return true;
    return false;
}

bool seems_to_move_along_x(const Kernel *kernel, Values path)
{
    FOR_EACH (i, path)
        for (uint32_t lane = 0; lane < path.items[i]->type->count; lane++)
            if (moves_along_x(kernel, (Lane){path.items[i], lane}, DEEPEST_INDEX))
                return true;
    return false;
}

static Number sample_lane(const Kernel *kernel, const Value *value, uint32_t lane, int shift, int *budget)
{
    enum { SAMPLE_THREAD = 3, TYPICAL_SIZE = 1009 };
    Lane source = loose_source((Lane){value, lane});
    value = source.value;
    lane = source.index;
    ThreadRole role = role_of(kernel, value);
    Number x[3] = {0}, result = {.integer = TYPICAL_SIZE};
    if (role)
        return (Number){.integer = role == ROLE_GROUP ? 0 : SAMPLE_THREAD + (lane ? 0 : shift)};
    if (type_is_float(value->type) || --*budget < 0)
        return result;
    if (constant_of(value))
        return constant_of(value)->number;
    const Inst *inst = value->kind == VALUE_RESULT ? value->inst : NULL;
    if (!inst || inst->operands.count > COUNT_OF(x) ||
        (inst->op < OP_ADD && inst->op != OP_SELECT && inst->op != OP_IF))
        return result;
    FOR_EACH (i, inst->operands)
        x[i] = sample_lane(kernel, inst->operands.items[i], lane, shift, budget);
    if (inst->op == OP_IF)
        return sample_lane(kernel, inst->regions[!x[0].integer]->yields.items[value->index], lane, shift, budget);
    if (inst->op == OP_SELECT)
        return x[x[0].integer ? 1 : 2];
    if (inst->op != OP_CLAMP)
        evaluate_exact(inst->op, SCALAR_INT, x, &result);
    return inst->op == OP_CLAMP ? x[0] : result;
}

uint64_t sample_path(const Kernel *kernel, Values path, int shift)
{
    enum { MOST_VALUES = 256, SPREAD = 1000003 };
    uint64_t hash = 0;
    FOR_EACH (i, path)
        for (uint32_t lane = 0; lane < path.items[i]->type->count; lane++)
            hash =
                hash * SPREAD + (uint32_t)sample_lane(kernel, path.items[i], lane, shift, &(int){MOST_VALUES}).integer;
    return hash;
}
