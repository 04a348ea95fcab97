#include "kernel/inplace/uses.h"

#include "analysis/indices.h"

enum { MOST_PROOFS = 20000, WORD_BYTES = 4 };

static CellUse cell_use(Arena *arena, Inst *inst, Global *global)
{
    CellUse use = {inst, global, access_of(arena, inst->operands.items[0]).path, .writes = written_global(arena, inst)};
    BuiltIn built_in = built_in_of(inst);
    const Type *first = inst->operands.items[0]->type;
    use.is_atomic = family_of(built_in) == FAMILY_ATOMIC;
    if (inst->op != OP_CALL || first->kind != TYPE_RESOURCE) {
        use.is_opaque = inst->op == OP_CALL && !use.is_atomic;
        return use;
    }
    BuiltInRule rule = built_in_rule(inst);
    const Value *moved = use.writes ? LAST(inst->operands) : inst->results.items[0];
    use.is_opaque =
        (!use.is_atomic && rule != RULE_TEXEL && rule != RULE_WORDS) || inst->results.count > 1 ||
        first->resource.is_multisampled ||
        (type_is_by_bytes(first) && (moved->type->kind != TYPE_SCALAR || type_bytes(moved->type) != WORD_BYTES));
    if (!use.is_opaque)
        PUSH(arena, use.path, inst->operands.items[1]);
    return use;
}

UseStudy study_uses(Kernels *kernels, Arena *arena, const Kernel *kernel, bool of_group_memory)
{
    UseStudy study = {kernels, arena, study_uniformity(arena, kernel, kernel->entry), .synchronized = marks_in(arena),
                      MOST_PROOFS};
    size_t phase = 0;
    FOR_NESTED (inst, kernel->entry->body) {
        phase += synchronizes(inst);
        for (const Inst *owner = inst->parent->owner; owner && synchronizes(inst); owner = owner->parent->owner)
            set_mark(&study.synchronized, owner->serial);
        Global *global = touched_global(arena, inst);
        if (!global || is_shared(global) != of_group_memory || !map_number(&kernels->stores, global))
            continue;
        CellUse use = cell_use(arena, inst, global);
        use.order = study.uses.count;
        use.phase = phase;
        PUSH(arena, study.uses, use);
    }
    return study;
}

const Inst *holder_in(const Region *region, const Inst *inst)
{
    while (inst && inst->parent != region)
        inst = inst->parent->owner;
    return inst;
}

const Region *common_region(const Inst *a, const Inst *b)
{
    const Region *region = a->parent;
    while (!region_within(b->parent, region))
        region = region->owner->parent;
    return region;
}

const Inst *loop_around(const Region *region)
{
    while (region->owner && region->owner->op != OP_LOOP)
        region = region->owner->parent;
    return region->owner;
}

bool are_in_other_sides(const Inst *a, const Inst *b)
{
    const Region *region = common_region(a, b);
    return a != b && holder_in(region, a) == holder_in(region, b);
}

static bool differ_by_constants(const CellUse *a, const CellUse *b)
{
    for (size_t i = 0; i < a->path.count && i < b->path.count; i++) {
        const Value *left = a->path.items[i], *right = b->path.items[i];
        if (left->kind == VALUE_CONSTANT && right->kind == VALUE_CONSTANT && left->type == right->type && left != right)
            return true;
    }
    return a->global != b->global;
}

bool may_be_at(Algebra *algebra, const CellUse *here, const CellUse *there, Viewpoint view)
{
    size_t facts = algebra->facts.count;
    if (view.trip)
        PUSH(algebra->arena, algebra->facts, *view.trip);
    assume_reached(algebra, view, there->inst);
    bool is_apart = false;
    for (size_t i = 0; i < here->path.count && i < there->path.count; i++) {
        const Value *own = here->path.items[i], *other = there->path.items[i];
        for (uint32_t lane = 0; lane < own->type->count && lane < other->type->count && !is_apart; lane++) {
            Polynomial index = polynomial_of(algebra, (Viewpoint){0}, (Lane){own, lane});
            is_apart = is_never_zero(algebra, plus(index, -1, polynomial_of(algebra, view, (Lane){other, lane})));
        }
    }
    is_apart = is_apart || has_contradiction(algebra, facts);
    algebra->facts.count = facts;
    return !is_apart;
}

/* What holds wherever `use` runs. Group memory has no element past its end, not even for a robust access. */
static void assume_use(Algebra *algebra, const CellUse *use)
{
    const Type *type = use->global->type;
    for (size_t i = 0; is_shared(use->global) && i < use->path.count && type->kind == TYPE_ARRAY; i++) {
        Polynomial index = polynomial_of(algebra, (Viewpoint){0}, (Lane){use->path.items[i], 0});
        if (!type->length && !index.has_failed)
            PUSH(algebra->arena, algebra->facts, plus(number_polynomial(type->count - 1), -1, index));
        type = type->element;
    }
    assume_reached(algebra, (Viewpoint){0}, use->inst);
}

bool may_meet(UseStudy *study, const CellUse *here, const CellUse *there, Viewpoint view, int direction)
{
    if (differ_by_constants(here, there) || study->proofs_left <= 0)
        return !differ_by_constants(here, there);
    study->proofs_left--;
    Arena *scratch = arena_create_under(study->arena);
    Algebra algebra = algebra_in(scratch, &study->uniformity);
    assume_use(&algebra, here);
    Polynomial trip =
        direction ? trip_beyond(&algebra, current_trip(&algebra, view.loop), direction > 0) : (Polynomial){0};
    view.trip = direction ? &trip : NULL;
    bool meets = may_be_at(&algebra, here, there, view);
    arena_destroy(scratch);
    return meets;
}

static bool stands_that_way(const CellUse *here, const CellUse *there, int direction)
{
    return (direction > 0 ? there->order > here->order : there->order < here->order) &&
           !are_in_other_sides(here->inst, there->inst);
}

bool may_meet_in_thread(UseStudy *study, const CellUse *here, const CellUse *there, int direction)
{
    if (differ_by_constants(here, there))
        return false;
    for (const Inst *loop = common_region(here->inst, there->inst)->owner; loop; loop = loop->parent->owner)
        if (loop->op == OP_LOOP && may_meet(study, here, there, (Viewpoint){.loop = loop}, direction))
            return true;
    return stands_that_way(here, there, direction) && may_meet(study, here, there, (Viewpoint){0}, 0);
}

unsigned axes_shared_to_meet(const UseStudy *study, const CellUse *a, const CellUse *b)
{
    uint32_t bytes = type_is_by_bytes(innermost(a->global->type)) ? WORD_BYTES : 0;
    IndexedUse uses[] = {{a->inst, a->path, bytes}, {b->inst, b->path, bytes}};
    return axes_told_apart(&study->uniformity, (IndexedUses){uses, COUNT_OF(uses), 0});
}

static bool keep_group_mates_apart(const UseStudy *study, const CellUse *a, const CellUse *b)
{
    return !(axes_in_group(study->uniformity.kernel) & ~axes_shared_to_meet(study, a, b));
}

/* The number by which the kernel tells its threads apart, if they lie in one row or it asks for their flat index. */
static Lane thread_number(const Algebra *algebra)
{
    const Kernel *kernel = algebra->uniformity->kernel;
    FOR_EACH (i, algebra->unknowns) {
        Unknown unknown = algebra->unknowns.items[i];
        ThreadRole role = unknown.kind == UNKNOWN_VALUE ? role_of(kernel, unknown.lane.value) : ROLE_NONE;
        if (role && !(axes_in_group(kernel) & ~axes_of_role(role, unknown.lane.index)))
            return unknown.lane;
    }
    return (Lane){0};
}

bool may_meet_group_mate(UseStudy *study, const CellUse *here, const CellUse *there, const Inst *loop)
{
    if (differ_by_constants(here, there) || keep_group_mates_apart(study, here, there))
        return false;
    if (study->proofs_left-- <= 0)
        return true;
    Arena *scratch = arena_create_under(study->arena);
    Algebra algebra = algebra_in(scratch, &study->uniformity);
    Viewpoint view = {WHO_GROUP_MATE, .loop = loop};
    assume_use(&algebra, here);
    bool meets = may_be_at(&algebra, here, there, view);
    Lane thread = thread_number(&algebra);
    if (meets && thread.value) {
        /* The other's number is higher than this one's, or it is lower. */
        Polynomial gap =
            plus(polynomial_of(&algebra, view, thread), -1, polynomial_of(&algebra, (Viewpoint){0}, thread));
        meets = false;
        for (int sign = -1; sign <= 1 && !meets; sign += 2) {
            PUSH(scratch, algebra.facts, plus(number_polynomial(-1), sign, gap));
            meets = !has_contradiction(&algebra, algebra.facts.count - 1) && may_be_at(&algebra, here, there, view);
            algebra.facts.count--;
        }
    }
    arena_destroy(scratch);
    return meets;
}

bool may_meet_across_barrier(UseStudy *study, const CellUse *here, const CellUse *there, int direction)
{
    if (differ_by_constants(here, there))
        return false;
    const Region *common = common_region(here->inst, there->inst);
    Viewpoint view = {.who = WHO_GROUP_MATE};
    bool meets = false;
    for (const Inst *loop = there->inst->parent->owner; loop && !meets; loop = loop->parent->owner)
        if (loop->op == OP_LOOP && !is_marked(&study->synchronized, loop->serial))
            view.loop = loop;
        else if (loop->op == OP_LOOP && region_within(common, loop->regions[0]))
            meets = may_meet(study, here, there, (Viewpoint){WHO_GROUP_MATE, .loop = loop}, direction);
    bool are_parted = here->phase != there->phase ||
                      is_marked(&study->synchronized, holder_in(common, here->inst)->serial) ||
                      is_marked(&study->synchronized, holder_in(common, there->inst)->serial);
    meets = meets || (are_parted && stands_that_way(here, there, direction) && may_meet(study, here, there, view, 0));
    return meets && !keep_group_mates_apart(study, here, there);
}

Bearing bearing_of(UseStudy *study, const CellUse *store, const CellUse *load)
{
    if (!store->writes)
        return BEARS_NOT;
    return may_meet_across_barrier(study, load, store, -1) ? BEARS_ACROSS_THREADS
           : may_meet_in_thread(study, load, store, -1)    ? BEARS_IN_THREAD
                                                           : BEARS_NOT;
}

/* `next` counts the study's uses that have their phases. */
static void add_phases(UseStudy *study, const Region *region, Phases *phases, size_t *next)
{
    Map open = {.arena = study->arena};
    FOR_INSTS (inst, region) {
        if (has_inside(inst, is_barrier)) {
            open = (Map){.arena = study->arena};
            for (int i = 0; i < 2 && inst->regions[i]; i++)
                add_phases(study, inst->regions[i], phases, next);
            continue;
        }
        while (*next < study->uses.count && holder_in(region, study->uses.items[*next].inst) == inst) {
            const CellUse *use = &study->uses.items[(*next)++];
            Phase *phase = map_get(&open, use->global);
            if (!phase) {
                phase = NEW(study->arena, Phase);
                *phase = (Phase){study, .region = region};
                map_put(&open, use->global, phase);
                PUSH(study->arena, *phases, phase);
            }
            PUSH(study->arena, phase->uses, use);
        }
    }
}

Phases list_phases(UseStudy *study)
{
    Phases phases = {0};
    add_phases(study, study->uniformity.kernel->entry->body, &phases, &(size_t){0});
    return phases;
}

const Inst *outermost_loop(const Phase *phase, const Region *region)
{
    const Inst *loop = NULL;
    for (; region != phase->region; region = region->owner->parent)
        loop = region->owner->op == OP_LOOP ? region->owner : loop;
    return loop;
}
