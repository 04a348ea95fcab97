/* A sum after a branch may be left with a lane that never loaded the cell. The thread that did may be the only one, and
 * then it needs no barrier before it stores to that cell, and no atomic to add to it. The other lane would race with
 * both. */
#include "kernel/reduce/sums.h"

static bool is_stored_to(const Kernels *kernels, const Twin *twin)
{
    FOR_EACH (i, kernels->accessors) {
        const Global *global = kernels->accessors.items[i]->global;
        if (twin_of(global) == twin && map_number(&kernels->stores, global))
            return true;
    }
    return false;
}

static bool ends_phase(const Kernels *kernels, const Inst *inst)
{
    for (int side = 0; side < 2 && inst->regions[side]; side++)
        FOR_INSTS (inner, inst->regions[side])
            if (ends_phase(kernels, inner))
                return true;
    const Accessor *accessor = accessor_behind(kernels, inst);
    return accessor && accessor->group && !accessor->global;
}

static bool may_do_more_than_atomic_sums(const Kernels *kernels, const Inst *inst, const Twin *twin)
{
    for (int side = 0; side < 2 && inst->regions[side]; side++)
        FOR_INSTS (inner, inst->regions[side])
            if (may_do_more_than_atomic_sums(kernels, inner, twin))
                return true;
    const Accessor *accessor = accessor_behind(kernels, inst);
    if (accessor)
        return twin_of(accessor->global) == twin && (!accessor->kind->only_adds || accessor->sharing == SHARING_NONE);
    return inst->op == OP_CALL && inst->callee->body && !inst->callee->access.is_accessor &&
           (inst_effects(inst) & EFFECT_WRITES);
}

static bool has_only_atomic_sums_in_phase(const Kernels *kernels, const Inst *inst, const Twin *twin)
{
    while (inst->parent->owner && !ends_phase(kernels, inst->parent->owner))
        inst = inst->parent->owner;
    while (inst->previous && !ends_phase(kernels, inst->previous))
        inst = inst->previous;
    for (; inst && !ends_phase(kernels, inst); inst = inst->next)
        if (may_do_more_than_atomic_sums(kernels, inst, twin))
            return false;
    return true;
}

bool may_any_lane_add(const Summer *summer, const Inst *call)
{
    const Global *global = accessor_behind(summer->kernels, call)->global;
    if (!is_shared(global))
        return !is_stored_to(summer->kernels, twin_of(global));
    return summer->kernel && has_only_atomic_sums_in_phase(summer->kernels, call, twin_of(global));
}
