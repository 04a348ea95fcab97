/* A backward kernel passes gradients between threads only at barriers of the whole group. One of those does all that
 * a wave's own barrier does, wherever the whole group comes to it. */
#include "analysis/calls.h"
#include "kernel/state.h"

static bool reads_what_changes(const Inst *inst, const void *data)
{
    const Kernels *kernels = data;
    const Global *global = read_global(kernels->arena, inst);
    return global && map_get(&kernels->stores, global);
}

void widen_wave_barriers(Kernels *kernels, const Kernel *kernel)
{
    const Function *entry = kernel->entry;
    Uniformity uniformity = {0};
    FOR_NESTED (inst, entry->body) {
        if (built_in_rule(inst) != RULE_WAVE_BARRIER)
            continue;
        if (!uniformity.kernel && !find_inst(kernels->module, entry, reads_what_changes, kernels))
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
