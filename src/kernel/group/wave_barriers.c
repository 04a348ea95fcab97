/* A backward kernel passes gradients between threads only at barriers of the whole group. One of those does all that
 * a wave's own barrier does, wherever the whole group comes to it. */
#include "kernel/group/group.h"

static bool reads_what_changes(const Kernels *kernels, const Function *entry)
{
    Effects effects = effects_of(kernels->arena, entry, EDGES_DIFFERENTIATED);
    FOR_EACH (i, effects.named) {
        const Global *global = effects.named.items[i];
        if (global->memory && use_of(&effects, global).is_read && map_number(&kernels->stores, global))
            return true;
    }
    return false;
}

void widen_wave_barriers(Kernels *kernels, const Kernel *kernel)
{
    const Function *entry = kernel->entry;
    Uniformity uniformity = {0};
    FOR_NESTED (inst, entry->body) {
        if (built_in_rule(inst) != RULE_WAVE_BARRIER)
            continue;
        if (!uniformity.kernel && !reads_what_changes(kernels, entry))
            return;
        if (!uniformity.kernel)
            uniformity = study_uniformity(kernels->arena, kernel, entry);
        if (!is_reached_together(&uniformity, inst)) {
            refuse_use(kernels, inst->span,
                       "a barrier of the wave that only some of the group's threads may come to is not supported in a "
                       "backward kernel",
                       "move it out of the condition or the loop, or pass the values with subgroupShuffle");
            continue;
        }
        /* Unlike the group's barrier, it also orders what goes through buffers. */
        Builder builder = builder_at(kernels->module, inst->parent, inst);
        build_built_in(&builder, BUILT_IN_BUFFER_FENCE, NULL, NO_VALUES);
        build_barrier(&builder);
        Inst *barrier = inst->previous;
        inst->callee = barrier->callee;
        inst_unlink(barrier);
    }
}
