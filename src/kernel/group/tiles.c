/* A loop that stages tiles stores to the same cells on each trip. What an earlier trip left there then has no bearing
 * on a later one, so the backward sweep loads each tile again, and saves none. */
#include "analysis/conditions.h"
#include "kernel/group/group.h"
#include "kernel/inplace/uses.h"

/* Each staging is compared with all stores to its array, so an array with more than that many is not looked at. */
enum { DEEPEST_INDEX = 12, MOST_STORES = 256 };

/* The instructions of one region from `first` to the next barrier. */
typedef struct Staging {
    Arena *arena;
    const Region *region;
    const Region *repeated; /* the body of the outermost loop around it; NULL for none */
    Marks stores;
    VEC(const Inst *) certain; /* those of them that each thread makes, at cells that never change */
} Staging;

static bool makes_fixed_trips(const Staging *staging, const Inst *loop, int depth);

/* Whether it is the same each time that the thread comes to the staging. */
static bool is_fixed(const Staging *staging, const Value *value, int depth)
{
    if (!staging->repeated || !is_defined_in(value, staging->repeated))
        return true;
    if (depth <= 0)
        return false;
    if (value->kind == VALUE_PARAM)
        return !value->index && !region_within(staging->region, value->region) &&
               makes_fixed_trips(staging, value->region->owner, depth - 1);
    FOR_EACH (i, value->inst->operands)
        if (!is_fixed(staging, value->inst->operands.items[i], depth - 1 - (int)i))
            return false;
    return is_pure(value->inst);
}

static bool makes_fixed_trips(const Staging *staging, const Inst *loop, int depth)
{
    return is_number(loop->regions[0]->yields.items[0], 1) &&
           is_fixed(staging, loop->operands.items[LOOP_START], depth) &&
           is_fixed(staging, loop->operands.items[LOOP_END], depth);
}

static bool overwrites(const Staging *staging, const Inst *store, const Inst *other)
{
    Access own = access_of(staging->arena, store->operands.items[0]),
           others = access_of(staging->arena, other->operands.items[0]);
    if (store->lanes.count || own.global != others.global || own.path.count > others.path.count)
        return false;
    FOR_EACH (i, own.path)
        if (!is_same_lane((Lane){own.path.items[i], 0}, (Lane){others.path.items[i], 0}))
            return false;
    return true;
}

/* Whether the other side of its IF stores to the same cell, as one that pads a tile with zeros does. */
static bool has_counterpart(const Staging *staging, const Inst *store)
{
    const Inst *branch = store->parent->owner;
    FOR_INSTS (other, branch->regions[store->parent == branch->regions[0]])
        if (other->op == OP_STORE && overwrites(staging, other, store) && overwrites(staging, store, other))
            return true;
    return false;
}

/* Whether it comes to the same cells each time. Notes it if it does so in every thread. */
static bool has_fixed_cells(Staging *staging, const Inst *store)
{
    Values path = access_of(staging->arena, store->operands.items[0]).path;
    FOR_EACH (i, path)
        if (!is_fixed(staging, path.items[i], DEEPEST_INDEX))
            return false;
    bool is_certain = true;
    for (const Region *region = store->parent; region != staging->region; region = region->owner->parent) {
        const Inst *owner = region->owner;
        if (owner->op == OP_IF && region == store->parent && has_counterpart(staging, store))
            continue;
        if (owner->op == OP_IF ? !is_fixed(staging, owner->operands.items[0], DEEPEST_INDEX)
                               : !makes_fixed_trips(staging, owner, DEEPEST_INDEX))
            return false;
        is_certain = false;
    }
    if (is_certain)
        PUSH(staging->arena, staging->certain, store);
    return true;
}

/* False if it reads the array, as an atomic does too. */
static bool note_stores(Staging *staging, const Global *array, const Inst *inst)
{
    for (int side = 0; side < 2 && inst->regions[side]; side++)
        FOR_INSTS (inner, inst->regions[side])
            if (!note_stores(staging, array, inner))
                return false;
    if (touched_global(staging->arena, inst) != array)
        return true;
    if (inst->op == OP_STORE && has_fixed_cells(staging, inst))
        set_mark(&staging->stores, inst->serial);
    return inst->op == OP_STORE;
}

bool replaces_array(Arena *arena, const GroupArray *array, const Inst *first)
{
    Arena *scratch = arena_create_under(arena);
    Staging staging = {scratch, first->parent, .stores = marks_in(scratch)};
    for (const Inst *loop = loop_around(first->parent); loop; loop = loop_around(loop->parent))
        staging.repeated = loop->regions[0];
    bool replaces = array->stores.count <= MOST_STORES;
    for (const Inst *inst = first; inst && replaces && !has_inside(inst, is_barrier); inst = inst->next)
        replaces = note_stores(&staging, array->global, inst);
    for (size_t i = 0; i < array->stores.count && replaces; i++) {
        const Inst *store = array->stores.items[i];
        replaces = is_marked(&staging.stores, store->serial);
        for (size_t k = 0; k < staging.certain.count && !replaces; k++)
            replaces = overwrites(&staging, staging.certain.items[k], store);
    }
    arena_destroy(scratch);
    return replaces;
}
