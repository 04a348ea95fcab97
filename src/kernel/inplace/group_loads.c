/* In a backward kernel, a load of group memory sees it as it was at the last barrier. This mends each load that may
 * follow the thread's own store since then, in the first of these ways that fits:
 *
 *   - where the stores are in no loop, it compares the indices, and takes the stored value;
 *   - a helper makes the stores to that one cell again;
 *   - the thread works on a copy of the array, as well as on the array.
 *
 * A load that may follow another thread's store is refused. Such code counts on the lanes of a wave running in step. */
#include "kernel/inplace/inplace.h"

#include "ir/source_form.h"
#include "opt/simplify.h"

/* A larger copy, with its gradient, would not fit the registers that Direct3D allows a thread. */
enum { MOST_COPIED_BYTES = 4096 };

typedef struct LateLoad {
    const CellUse *use;
    UseList stores; /* that it may follow at its own cell */
    Value *replayed;
    bool needs_copy;
} LateLoad;

typedef VEC(LateLoad) LateLoads;

static bool is_earlier(const CellUse *store, const CellUse *load)
{
    return store->order < load->order && !are_in_other_sides(store->inst, load->inst);
}

static bool may_precede(const Phase *phase, const CellUse *store, const CellUse *load)
{
    return store->writes && (is_earlier(store, load) || outermost_loop(phase, common_region(store->inst, load->inst)));
}

static bool may_follow_own(const Phase *phase, const CellUse *load, const CellUse *store)
{
    for (const Region *region = common_region(load->inst, store->inst); region != phase->region;
         region = region->owner->parent)
        if (region->owner->op == OP_LOOP && may_meet(phase->study, load, store, (Viewpoint){.loop = region->owner}, -1))
            return true;
    return is_earlier(store, load) && may_overlap(store->path, load->path) &&
           may_meet(phase->study, load, store, (Viewpoint){0}, 0);
}

static void refuse_load(const Phase *phase, const CellUse *load, const char *cause)
{
    Kernels *kernels = phase->study->kernels;
    refuse_use(
        kernels, load->inst->span,
        format_string(kernels->arena,
                      "'%s' may be read here after %s with no barrier between: not supported in a backward kernel",
                      load->global->name, cause),
        "keep the value in a local variable, or put a barrier between the two");
}

static bool is_plain_match(const LateLoad *load)
{
    FOR_EACH (i, load->stores) {
        const CellUse *store = load->stores.items[i];
        const Inst *loop = loop_around(store->inst->parent);
        bool is_in_own_loop = loop && !region_within(load->use->inst->parent, loop->regions[0]);
        if (is_in_own_loop || store->inst->lanes.count || store->path.count > load->use->path.count)
            return false;
    }
    return true;
}

static Value *replay(const Phase *phase, const CellUse *load)
{
    UseStudy *study = phase->study;
    const Type *type = load->inst->results.items[0]->type;
    if (!type_is_numeric(type) || !type_is_float(type) || study->proofs_left <= 0)
        return NULL;
    Table none = table_in(study->arena);
    return replay_stores(study, load, &none);
}

static void study_load(const Phase *phase, const CellUse *load, LateLoads *loads)
{
    LateLoad late = {.use = load};
    bool shares_loop = false;
    FOR_EACH (i, phase->uses) {
        const CellUse *store = phase->uses.items[i];
        if (!may_precede(phase, store, load))
            continue;
        bool is_others = may_meet_group_mate(phase->study, load, store, outermost_loop(phase, store->inst->parent));
        if (!is_others && !may_follow_own(phase, load, store))
            continue;
        if (is_others || store->inst->op != OP_STORE) {
            refuse_load(phase, load, is_others ? "another thread's store to it" : "an atomic on it");
            return;
        }
        shares_loop |= outermost_loop(phase, common_region(store->inst, load->inst)) != NULL;
        PUSH(phase->study->arena, late.stores, store);
    }
    if (late.stores.count && (shares_loop || !is_plain_match(&late))) {
        late.replayed = replay(phase, load);
        late.needs_copy = !late.replayed;
    }
    if (late.stores.count)
        PUSH(phase->study->arena, *loads, late);
}

static Builder builder_before(const Phase *phase, const Inst *inst)
{
    Builder builder = builder_at(phase->study->kernels->module, inst->parent, (Inst *)inst);
    builder.span = inst->span;
    return builder;
}

/* A variable that has `value` once `store` has run, and 0 until then. */
static Value *remember(const Phase *phase, const Inst *store, const Region *seen_in, Value *value)
{
    Builder first = builder_before(phase, holder_in(seen_in, store)), at_store = builder_before(phase, store);
    Value *variable = build_variable(&first, value->type, NULL);
    build_store(&first, variable, zero(first.module, value->type));
    build_store(&at_store, variable, value);
    return variable;
}

static void take_if_stored(const Phase *phase, const CellUse *load, const CellUse *store, Value *cell)
{
    Builder builder = builder_before(phase, load->inst);
    const Region *common = common_region(load->inst, store->inst);
    Value *is_hit = build_load(&builder, remember(phase, store->inst, common, constant_bool(builder.module, true)));
    FOR_EACH (i, store->path) {
        if (store->path.items[i] == load->path.items[i])
            continue;
        Value *index = build_load(&builder, remember(phase, store->inst, common, store->path.items[i]));
        is_hit = build2(&builder, OP_AND, is_hit,
                        build2(&builder, OP_EQUAL, as_scalar(&builder, SCALAR_UINT, index),
                               as_scalar(&builder, SCALAR_UINT, load->path.items[i])));
    }
    Value *stored = build_load(&builder, remember(phase, store->inst, common, LAST(store->inst->operands)));
    Values rest = values_from(load->path, store->path.count);
    builder_enter(&builder, build_inst(&builder, OP_IF, VALUES(is_hit))->regions[0]);
    build_store(&builder, cell, rest.count ? build_extract(&builder, stored, rest) : stored);
}

static void mend_load(const Phase *phase, const LateLoad *late)
{
    Inst *load = late->use->inst;
    Builder builder = builder_before(phase, load);
    Value *value = build_load(&builder, load->operands.items[0]), *cell = build_variable(&builder, value->type, NULL);
    if (late->replayed)
        value =
            build_with_gradient_of(phase->study->kernels, &builder, build1(&builder, OP_DETACH, late->replayed), value);
    build_store(&builder, cell, value);
    for (size_t i = 0; i < late->stores.count && !late->replayed; i++)
        take_if_stored(phase, late->use, late->stores.items[i], cell);
    load->operands.items[0] = cell;
}

static bool goes_through_copy(const Phase *phase, LateLoads late, const CellUse *use)
{
    FOR_EACH (i, late)
        if (use == late.items[i].use || may_precede(phase, use, late.items[i].use))
            return true;
    return false;
}

/* The steps that all their paths begin with, such as to a thread's own row, if those are sure to be in range. */
static Values common_steps(UseList uses, const Region *region)
{
    Values steps = uses.items[0]->path;
    for (const Region *inner = uses.items[0]->inst->parent; inner != region; inner = inner->owner->parent)
        steps.count = inner->owner->op == OP_IF ? 0 : steps.count;
    FOR_EACH (i, uses)
        for (size_t k = 0; k < steps.count; k++) {
            const Region *home = value_region(steps.items[k]);
            if (k == uses.items[i]->path.count || uses.items[i]->path.items[k] != steps.items[k] ||
                (home && !region_within(region, home)))
                steps.count = k;
        }
    return steps;
}

static void work_on_copy(const Phase *phase, LateLoads late)
{
    UseList uses = {0};
    const Region *region = NULL;
    bool has_atomic = false;
    FOR_EACH (i, phase->uses) {
        const CellUse *use = phase->uses.items[i];
        if (!goes_through_copy(phase, late, use))
            continue;
        PUSH(phase->study->arena, uses, use);
        region = common_region(uses.items[0]->inst, use->inst);
        has_atomic |= use->inst->op == OP_CALL;
    }
    if (!region)
        return;
    region = outermost_loop(phase, region) ? outermost_loop(phase, region)->parent : region;
    Global *global = uses.items[0]->global;
    Builder builder = builder_before(phase, holder_in(region, uses.items[0]->inst));
    Values steps = common_steps(uses, region);
    Value *whole = build_place(&builder, (Access){global, steps});
    if (has_atomic || type_bytes(whole->type) > MOST_COPIED_BYTES) {
        refuse_load(phase, late.items[0].use,
                    has_atomic ? "both atomics and stores"
                               : format_string(phase->study->arena, "a loop's stores to more than %d bytes of it",
                                               MOST_COPIED_BYTES));
        return;
    }
    Value *copy = build_variable(&builder, whole->type, intern_format(builder.module->context, "own_%s", global->stem));
    build_store(&builder, copy, build_load(&builder, whole));
    FOR_EACH (i, uses) {
        Inst *inst = uses.items[i]->inst;
        builder = builder_before(phase, inst);
        Value *part = copy;
        for (size_t k = steps.count; k < uses.items[i]->path.count; k++)
            part = build_element(&builder, part, uses.items[i]->path.items[k]);
        if (inst->op == OP_LOAD)
            inst->operands.items[0] = part;
        else
            build_store_lanes(&builder, part, inst->lanes, LAST(inst->operands));
    }
}

/* Gives whether it had anything to mend. */
static bool mend_phase(const Phase *phase, LateLoads late)
{
    bool needs_copy = false;
    FOR_EACH (i, late)
        needs_copy |= late.items[i].needs_copy;
    if (needs_copy)
        work_on_copy(phase, late);
    for (size_t i = 0; i < late.count && !needs_copy; i++)
        mend_load(phase, &late.items[i]);
    return late.count;
}

void recall_group_stores(Kernels *kernels, const Kernel *kernel)
{
    Arena *scratch = arena_create_under(kernels->arena);
    UseStudy study = study_uses(kernels, scratch, kernel, true);
    Phases phases = list_phases(&study);
    LateLoads *late = NEW_ARRAY(scratch, LateLoads, phases.count);
    FOR_EACH (i, phases)
        FOR_EACH (k, phases.items[i]->uses)
            if (!phases.items[i]->uses.items[k]->writes)
                study_load(phases.items[i], phases.items[i]->uses.items[k], &late[i]);
    bool has_changed = false;
    FOR_EACH (i, phases)
        has_changed |= mend_phase(phases.items[i], late[i]);
    arena_destroy(scratch);
    if (has_changed) {
        promote_variables(kernels->module, kernel->entry);
        simplify(kernels->module, kernel->entry, "recalling stores to group memory");
    }
}
