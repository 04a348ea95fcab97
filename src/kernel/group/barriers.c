/* Each step that makes a backward kernel puts barriers wherever it might need one. This removes each that keeps no two
 * threads apart in group memory. The source's own stay if they may order what goes through buffers. */
#include "analysis/range.h"
#include "kernel/group/group.h"

enum { MOST_STEPS = 200000 };

typedef struct GroupUse {
    IndexedUse use; /* with no path where a callee makes it */
    const Global *global;
    bool writes, only_adds;
} GroupUse;

typedef VEC(GroupUse) GroupUses;

typedef struct BarrierSieve {
    Kernels *kernels;
    Arena *arena;
    Uniformity uniformity;
    Table uses;     /* instruction → its GroupUses */
    int steps_left; /* after which all barriers count as needed, so that a huge kernel takes no time */
} BarrierSieve;

static void list_uses(BarrierSieve *sieve, const Inst *inst)
{
    GroupUses *uses = NEW(sieve->arena, GroupUses);
    const Global *touched = touched_global(sieve->arena, inst);
    if (is_shared(touched)) {
        GroupUse use = {{inst, access_of(sieve->arena, inst->operands.items[0]).path, 0},
                        touched,
                        written_global(sieve->arena, inst),
                        .only_adds = false};
        use.only_adds = built_in_of(inst) == BUILT_IN_ATOMIC_ADD && touched->memory->is_twin;
        PUSH(sieve->arena, *uses, use);
    } else if (inst->op == OP_CALL && !inst->callee->is_built_in && inst->callee->effects &&
               !is_reducer(sieve->kernels, inst->callee)) {
        Effects effects = effects_of(sieve->arena, inst->callee, EDGES_AS_WRITTEN);
        FOR_EACH (i, effects.named)
            if (is_shared(effects.named.items[i]))
                PUSH(sieve->arena, *uses,
                     (GroupUse){{.inst = inst},
                                effects.named.items[i],
                                .writes = use_of(&effects, effects.named.items[i]).writing});
    }
    if (uses->count)
        table_put(&sieve->uses, inst->serial, uses);
}

static const Inst *neighbour(const Inst *inst, bool is_later)
{
    return is_later ? inst->next : inst->previous;
}

static const Inst *entered_at(const Region *region, bool is_later)
{
    return is_later ? region->first : region->last;
}

/* Lists the uses from `inst` on, in that direction. True if every way from there to the region's end has a barrier. */
static bool gather_from(BarrierSieve *sieve, const Inst *inst, bool is_later, GroupUses *found)
{
    for (; inst && --sieve->steps_left > 0; inst = neighbour(inst, is_later)) {
        const GroupUses *uses = table_get(&sieve->uses, inst->serial);
        for (size_t i = 0; uses && i < uses->count; i++)
            PUSH(sieve->arena, *found, uses->items[i]);
        bool stops = inst->regions[0] ? inst->op == OP_IF || runs_at_least_once(inst)
                                      : is_barrier(inst) && built_in_of(inst) != BUILT_IN_DEVICE_BARRIER;
        for (int side = 0; side < 2 && inst->regions[side]; side++)
            stops &= gather_from(sieve, entered_at(inst->regions[side], is_later), is_later, found);
        if (stops)
            return true;
    }
    return false;
}

/* All that may run between `barrier` and the next one in that direction. */
static GroupUses uses_beside(BarrierSieve *sieve, const Inst *barrier, bool is_later)
{
    GroupUses found = {0};
    for (const Inst *inst = barrier; inst && !gather_from(sieve, neighbour(inst, is_later), is_later, &found);
         inst = inst->parent->owner)
        if (inst->parent->owner && inst->parent->owner->op == OP_LOOP)
            gather_from(sieve, entered_at(inst->parent, is_later), is_later, &found);
    return found;
}

static bool may_race(BarrierSieve *sieve, const GroupUse *a, const GroupUse *b)
{
    enum { STEPS_OF_A_PROOF = 20 };
    /* A twin and its view are two globals with one name. */
    if (--sieve->steps_left > 0 &&
        (a->global->name != b->global->name || !(a->writes || b->writes) || (a->only_adds && b->only_adds)))
        return false;
    IndexedUse pair[] = {a->use, b->use};
    sieve->steps_left -= STEPS_OF_A_PROOF;
    return sieve->steps_left <= 0 || !a->use.path.count || !b->use.path.count ||
           axes_in_group(sieve->uniformity.kernel) &
               ~axes_told_apart(&sieve->uniformity, (IndexedUses){pair, COUNT_OF(pair), 0});
}

static bool is_needed(BarrierSieve *sieve, const Inst *barrier)
{
    GroupUses before = uses_beside(sieve, barrier, false), after = uses_beside(sieve, barrier, true);
    FOR_EACH (i, before)
        FOR_EACH (k, after)
            if (may_race(sieve, &before.items[i], &after.items[k]))
                return true;
    return sieve->steps_left <= 0;
}

void remove_needless_barriers(Kernels *kernels, const Kernel *kernel)
{
    Arena *arena = arena_create_under(kernels->arena);
    BarrierSieve sieve = {kernels, arena, study_uniformity(arena, kernel, kernel->replacement), table_in(arena),
                          MOST_STEPS};
    VEC(Inst *) barriers = {0};
    /* Only a call that the source wrote has a form. */
    FOR_NESTED (inst, kernel->replacement->body) {
        list_uses(&sieve, inst);
        if (is_barrier(inst) && !inst->callee->form)
            PUSH(arena, barriers, inst);
    }
    FOR_EACH (i, barriers) {
        Inst *barrier = barriers.items[i];
        if ((barrier->next && is_barrier(barrier->next) && !barrier->next->callee->form) || !is_needed(&sieve, barrier))
            inst_unlink(barrier);
    }
    arena_destroy(arena);
}
