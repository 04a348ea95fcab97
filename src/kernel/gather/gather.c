#include "kernel/gather/gather.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/range.h"
#include "ir/source_form.h"

enum { LARGEST_START = 1 << 30, MOST_THREADS = 2048, MOST_INSTRUCTIONS = 500 };

bool may_be_gathered(const Gatherer *gatherer, const Inst *loop, const Inst *call)
{
    const Kernels *kernels = gatherer->kernels;
    if (!(adds_gradient(kernels, call, SHARING_SOME) || adds_gradient(kernels, call, SHARING_PERHAPS_ALL)) ||
        accessor_behind(kernels, call)->global->memory->rank)
        return false;
    Values indices = indices_of(kernels, call);
    FOR_EACH (i, indices)
        if (type_is_float(indices.items[i]->type) || !type_is_numeric(indices.items[i]->type))
            return false;
    return !must_follow(kernels, loop, call);
}

bool is_run_by_all_alike(const Gatherer *gatherer, const Inst *loop)
{
    const Value *start = loop->operands.items[LOOP_START];
    Range range = range_of(start);
    return loop->counter.test != OP_LOOP && is_number(loop->regions[0]->yields.items[0], 1) &&
           most_trips(loop) * abs(loop->counter.step) * MOST_THREADS < LARGEST_START &&
           fmax(-range.low, range.high) < LARGEST_START &&
           (loop->counter.step > 0 || start->type->scalar == SCALAR_INT) &&
           scalar_bytes(start->type->scalar) == sizeof(uint32_t) &&
           variation_of_control(&gatherer->uniformity, loop) != VARIES &&
           is_reached_together(&gatherer->uniformity, loop);
}

/* Each of its calls is held against all of a loop, which for a huge one would take too long. */
static bool is_small(const Inst *loop)
{
    size_t count = 0;
    FOR_NESTED (inst, loop->regions[0])
        if (++count > MOST_INSTRUCTIONS)
            return false;
    return true;
}

void gather_gradients(Kernels *kernels, const Group *group)
{
    const Kernel *kernel = group->kernel;
    if (!group->arrays.count || coordinate_count(kernel, ROLE_GROUP_INDEX, 0) > MOST_THREADS)
        return;
    Arena *arena = arena_create_under(kernels->arena);
    Gatherer gatherer = {kernels, group, arena, study_uniformity(arena, kernel, kernel->replacement),
                         .shown = table_in(arena)};
    gatherer.bytes_left = spare_bytes(&gatherer);
    VEC(Inst *) loops = {0};
    FOR_NESTED (inst, kernel->replacement->body)
        if (inst->op == OP_LOOP && is_small(inst) && is_run_by_all_alike(&gatherer, inst))
            PUSH(arena, loops, inst);
    bool has_changed = false;
    FOR_EACH (i, loops) {
        has_changed |= swap_roles(&gatherer, loops.items[i]);
        has_changed |= invert_windows(&gatherer, loops.items[i]);
    }
    arena_destroy(arena);
    if (has_changed)
        promote_variables(kernels->module, kernel->replacement);
}
