/* The gradient of an element goes to the last store to it, so a loop that stores must run backward in a backward
 * kernel. But if no two of its trips come to one element, it may run forward as the user wrote it, with no tape for its
 * counters. */
#include "base/key.h"
#include "kernel/inplace/inplace.h"

static Global *resource_used(Arena *arena, const Inst *inst)
{
    Global *global = touched_global(arena, inst);
    return global && global->memory->original ? global->memory->original : global;
}

static bool has_trips_that_meet(UseStudy *study, const Inst *loop, Global *global)
{
    CellUses uses = {0};
    FOR_NESTED (inst, loop->regions[0]) {
        if (resource_used(study->arena, inst) != global)
            continue;
        if (inst->op == OP_CALL)
            return true;
        PUSH(study->arena, uses,
             (CellUse){inst, global, access_of(study->arena, inst->operands.items[0]).path,
                       .writes = inst->op == OP_STORE});
    }
    FOR_EACH (i, uses)
        FOR_EACH (k, uses)
            if (study->proofs_left-- <= 0 ||
                ((uses.items[i].writes || uses.items[k].writes) &&
                 may_meet(study, &uses.items[i], &uses.items[k], (Viewpoint){.loop = loop}, 1)))
                return true;
    return false;
}

Marks find_unordered_stores(Kernels *kernels, const Kernel *kernel)
{
    Arena *scratch = arena_create_under(kernels->arena);
    UseStudy study = study_uses(kernels, scratch, kernel, true);
    Marks unordered = marks_in(kernels->arena);
    Map meetings = {.arena = scratch};
    FOR_NESTED (inst, kernel->entry->body) {
        Global *global = inst->op == OP_STORE ? written_global(scratch, inst) : NULL;
        bool meets = !twin_of(global) || global->memory->rank;
        /* A loop with a barrier runs backward in any case. */
        for (const Inst *loop = loop_around(inst->parent); loop && !meets && !has_inside(loop, is_barrier);
             loop = loop_around(loop->parent)) {
            Key key = key_with_number(kernels->module->context, global, loop->serial);
            if (!map_number(&meetings, key))
                map_put_number(&meetings, key, 1 + has_trips_that_meet(&study, loop, global));
            meets = map_number(&meetings, key) > 1;
        }
        if (!meets)
            set_mark(&unordered, inst->serial);
    }
    arena_destroy(scratch);
    return unordered;
}
