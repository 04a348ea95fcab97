/* A backward kernel passes gradients between threads only at barriers of the whole group. One of those does all that
 * a wave's own barrier does, wherever the whole group comes to it. */
#include "kernel/group/group.h"
#include "opt/simplify.h"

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

static bool has_divergent_barrier(const Uniformity *uniformity)
{
    FOR_NESTED (inst, uniformity->kernel->entry->body)
        if (is_wave_barrier(inst) && !is_reached_together(uniformity, inst))
            return true;
    return false;
}

void widen_wave_barriers(Kernels *kernels, const Kernel *kernel)
{
    Function *entry = kernel->entry;
    bool has_barrier = false;
    FOR_NESTED (inst, entry->body)
        has_barrier |= is_wave_barrier(inst);
    if (!has_barrier || !reads_what_changes(kernels, entry))
        return;
    Uniformity uniformity = study_uniformity(kernels->arena, kernel, entry);
    if (has_divergent_barrier(&uniformity)) {
        lift_wave_barriers(kernels, kernel);
        simplify(kernels->module, entry, "lifting barriers");
        uniformity = study_uniformity(kernels->arena, kernel, entry);
    }
    FOR_NESTED (inst, entry->body) {
        if (!is_wave_barrier(inst))
            continue;
        if (!is_reached_together(&uniformity, inst)) {
            refuse_use(kernels, inst->span,
                       "a barrier of the wave in a loop that the group's threads may leave at different trips is not "
                       "supported in a backward kernel",
                       "give the loop one count for all threads, with a condition inside, or pass the values with "
                       "subgroupShuffle");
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
