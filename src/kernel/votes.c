/* A sum across the wave first asks whether all lanes have the same index. This drops the question where they must. */
#include "kernel/state.h"

enum { MOST_VALUES_STUDIED = 64 };

/* Whether the same operands give the same results in every lane. */
static bool is_lane_blind(const Inst *inst)
{
    if (inst->op == OP_GLOBAL)
        return inst->global->constant;
    if (inst->op != OP_CALL)
        return is_pure(inst) || inst->op == OP_IF;
    if (!inst->callee->body || !is_pure(inst))
        return false;
    FOR_NESTED (inner, inst->callee->body)
        if (inner->op == OP_CALL || !is_lane_blind(inner))
            return false;
    return true;
}

/* A loop's counter is seen only inside its loop, where the lanes that are together are on the same trip. */
static bool is_same_in_all_lanes(const Value *value, int *budget)
{
    if (value->kind == VALUE_CONSTANT)
        return true;
    if (--*budget < 0)
        return false;
    if (value->kind == VALUE_PARAM) {
        const Inst *loop = value->region->owner;
        return loop && !value->index && is_same_in_all_lanes(loop->operands.items[LOOP_START], budget);
    }
    if (value->kind != VALUE_RESULT || value->inst->regions[0] || !is_lane_blind(value->inst))
        return false;
    FOR_EACH (i, value->inst->operands)
        if (!is_same_in_all_lanes(value->inst->operands.items[i], budget))
            return false;
    return true;
}

static bool is_settled(const Inst *inst)
{
    return is_built_in(inst, "WaveActiveAllEqual subgroupAllEqual") && !type_is_float(inst->operands.items[0]->type) &&
           is_same_in_all_lanes(inst->operands.items[0], &(int){MOST_VALUES_STUDIED});
}

static void settle_vote(Cloner *cloner, Inst *inst)
{
    if (is_settled(inst))
        bind_value(cloner, inst->results.items[0], constant(cloner->builder->module, inst->results.items[0]->type, 1));
    else
        clone_inst(cloner, inst);
}

void settle_votes(Kernels *kernels, Function *function)
{
    FOR_NESTED (inst, function->body)
        if (is_settled(inst)) {
            rewrite_body(kernels->module, function, &(Cloner){.visit = settle_vote});
            return;
        }
}
