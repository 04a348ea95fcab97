#include "kernel/access/addresses.h"

#include <math.h>

#include "analysis/range.h"
#include "ir/signature.h"
#include "kernel/inplace/uses.h"
#include "kernel/reduce/reduce.h"

/* The uses of one resource. */
typedef struct Uses {
    Global *global;
    IndexedUses all, stores;
} Uses;

typedef VEC(Uses *) UsesOfResources;

static IndexedUse indexed_use(Kernels *kernels, const Inst *inst)
{
    Access access = access_of(kernels->arena, inst->operands.items[0]);
    IndexedUse use = {inst, access.path, 0};
    if (inst->op == OP_CALL && inst->operands.items[0]->type->kind == TYPE_RESOURCE && inst->operands.count > 1)
        PUSH(kernels->arena, use.path, inst->operands.items[1]);
    if (type_is_by_bytes(bound_type(access.global)))
        use.bytes = (uint32_t)type_bytes((inst->results.count ? inst->results.items[0] : LAST(inst->operands))->type);
    return use;
}

/* Whether it matters to the gradient how many threads do it. */
static bool accumulates(const Inst *inst, const void *arena)
{
    if (inst->op != OP_CALL || inst->callee->access.is_accessor)
        return false;
    const Global *written = written_global((Arena *)arena, inst);
    bool is_atomic = twin_of(written) && !is_shared(written) && (inst->callee->effects & EFFECT_READS);
    return is_atomic || inst->callee->rules.backward;
}

/* Groups that differ only along an axis that the kernel never looks at store the same values to the same places. The
 * gradient is whole if just one of them runs. */
static unsigned skippable_axes(Kernels *kernels, const Kernel *kernel)
{
    if ((kernels->is_hlsl && !group_parameter(kernel)) ||
        find_inst(kernels->module, kernel->entry, EDGES_DIFFERENTIATED, accumulates, kernels->arena))
        return 0;
    return OF_GROUPS & ~asked_axes(kernels->arena, kernel);
}

static bool may_be_bound_twice(const Kernels *kernels, const Global *global)
{
    return twin_of(global) && !map_number(&kernels->stores, global) && !type_is_texture(bound_type(global)) &&
           (!global->memory->binding || global->memory->binding->in_direct3d.bank != 'b');
}

/* A host may bind one buffer for two that are only read, at any offsets, and so one twin for both of theirs. */
static bool may_share_twin(const Kernels *kernels, const Kernel *kernel, const Global *global)
{
    for (size_t i = 0; may_be_bound_twice(kernels, global) && i < kernel->bound.count; i++) {
        const Global *other = kernel->bound.items[i];
        bool is_other_binding = other != global && (other->site.first != global->site.first || other->reference);
        bool is_promised =
            (global->memory->is_restricted || other->memory->is_restricted) && !shares_binding(global, other);
        if (is_other_binding && may_be_bound_twice(kernels, other) && !is_promised)
            return true;
    }
    return false;
}

/* Notes that the uses are private, if they are so for sure or when a test says so. */
static void claim(Kernels *kernels, Addresses *addresses, const Global *global, IndexedUses uses)
{
    if (is_marked(&addresses->private_uses, uses.items[0].inst->serial) ||
        table_get(&addresses->tests, uses.items[0].inst->serial))
        return;
    unsigned axes = (axes_in_group(addresses->uniformity.kernel) | (OF_GROUPS & ~addresses->skippable)) &
                    ~axes_told_apart(&addresses->uniformity, uses);
    Function *test = axes && !type_is_texture(bound_type(global))
                         ? ownership_test(kernels, &addresses->uniformity, uses, axes)
                         : NULL;
    bool is_sure = !axes || (test && is_number(test->body->yields.items[0], 1));
    FOR_EACH (i, uses)
        if (is_sure)
            set_mark(&addresses->private_uses, uses.items[i].inst->serial);
        else if (test)
            table_put(&addresses->tests, uses.items[i].inst->serial, test);
    if (is_sure || test)
        addresses->skipped = addresses->skippable;
}

/* The IF that has some of the uses in each side and none outside, if a whole dispatch takes one side of it; or NULL. */
static const Inst *fork_between(const Addresses *addresses, IndexedUses uses)
{
    const Inst *first = uses.items[0].inst, *last = LAST(uses).inst;
    const Inst *fork = are_in_other_sides(first, last) ? holder_in(common_region(first, last), first) : NULL;
    return fork && variation_of_control(&addresses->uniformity, fork) == SAME_IN_DISPATCH ? fork : NULL;
}

typedef void Prover(Kernels *kernels, Addresses *addresses, const Global *global, IndexedUses uses);

/* A kernel may have a copy of its work for each of several sizes. Those never run together, so each is proven alone. */
static void prove_by_sides(Prover *prover, Kernels *kernels, Addresses *addresses, const Global *global,
                           IndexedUses uses)
{
    const Inst *fork = uses.count ? fork_between(addresses, uses) : NULL;
    size_t count = 0;
    while (fork && region_within(uses.items[count].inst->parent, fork->regions[0]))
        count++;
    if (fork) {
        prove_by_sides(prover, kernels, addresses, global, (IndexedUses){uses.items, count, 0});
        prove_by_sides(prover, kernels, addresses, global, (IndexedUses){uses.items + count, uses.count - count, 0});
    } else if (uses.count) {
        prover(kernels, addresses, global, uses);
    }
}

static void note_meetings(Kernels *kernels, Addresses *addresses, const Global *global, IndexedUses uses)
{
    (void)kernels;
    addresses->meets_in_buffers |= global->memory->rank || axes_in_group(addresses->uniformity.kernel) &
                                                               ~axes_told_apart(&addresses->uniformity, uses);
}

static void prove(Kernels *kernels, Addresses *addresses, const Uses *uses)
{
    const Global *global = uses->global;
    if (uses->stores.count)
        prove_by_sides(note_meetings, kernels, addresses, global, uses->all);
    /* A host may bind one buffer at several indices. */
    if (global->memory->rank)
        return;
    bool has_all = !twin_of(global)->is_mentioned && !map_number(&kernels->used_in_callees, global) &&
                   !may_share_twin(kernels, addresses->uniformity.kernel, global) &&
                   !type_is_texture(bound_type(global));
    if (has_all)
        prove_by_sides(claim, kernels, addresses, global, uses->all);
    if (!has_all || uses->stores.count < uses->all.count)
        prove_by_sides(claim, kernels, addresses, global, uses->stores);
}

static bool has_own_barrier(const Region *region)
{
    FOR_INSTS (inst, region)
        if (is_barrier(inst))
            return true;
    return false;
}

/* Whether the whole group comes to each construct that has a barrier in it. One that never runs its barrier need not.
 */
static bool has_whole_phases(const Uniformity *uniformity, const Region *region)
{
    FOR_INSTS (inst, region) {
        if (!inst->regions[0] || !has_inside(inst, is_barrier))
            continue;
        bool keeps_group = variation_of_control(uniformity, inst) != VARIES;
        for (int side = 0; side < 2 && inst->regions[side]; side++) {
            keeps_group |= has_own_barrier(inst->regions[side]);
            if (!has_whole_phases(uniformity, inst->regions[side]))
                return false;
        }
        if (!keeps_group)
            return false;
    }
    return true;
}

/* Whether no other thread of the group comes to its cell in that phase. Only stores count against a store, since it is
 * a race to load what another thread is storing. */
static bool is_alone_in_phase(const Phase *phase, const CellUse *use)
{
    FOR_EACH (i, phase->uses) {
        const CellUse *other = phase->uses.items[i];
        if ((other->writes || !use->writes) &&
            (phase->study->proofs_left-- <= 0 ||
             may_meet_group_mate(phase->study, use, other, outermost_loop(phase, other->inst->parent))))
            return false;
    }
    return true;
}

static void prove_in_group_memory(Kernels *kernels, Addresses *addresses)
{
    Arena *scratch = arena_create_under(kernels->arena);
    const Kernel *kernel = addresses->uniformity.kernel;
    UseStudy study = study_uses(kernels, scratch, kernel, true);
    Phases phases = list_phases(&study);
    addresses->has_whole_phases = has_whole_phases(&addresses->uniformity, kernel->entry->body);
    FOR_EACH (i, phases) {
        UseList uses = phases.items[i]->uses;
        IndexedUses stores = {0};
        FOR_EACH (k, uses)
            if (uses.items[k]->writes)
                PUSH(scratch, stores, indexed_use(kernels, uses.items[k]->inst));
        /* One proof serves any number of stores. */
        bool are_stores_apart =
            stores.count && !(axes_in_group(kernel) & ~axes_told_apart(&addresses->uniformity, stores));
        FOR_EACH (k, uses)
            if (uses.items[k]->writes
                    ? are_stores_apart || is_alone_in_phase(phases.items[i], uses.items[k])
                    : addresses->has_whole_phases && is_alone_in_phase(phases.items[i], uses.items[k]))
                set_mark(&addresses->private_uses, uses.items[k]->inst->serial);
    }
    arena_destroy(scratch);
}

/* Marks the floats that may lead to anything but a comparison or an integer. The others get no gradient. */
static void mark_passing_floats(Marks *passing, const Region *region)
{
    FOR_EACH (i, region->yields)
        set_mark(passing, region->yields.items[i]->serial);
    FOR_INSTS_REVERSED (inst, region) {
        for (int side = 0; side < 2 && inst->regions[side]; side++)
            mark_passing_floats(passing, inst->regions[side]);
        const Value *result =
            is_pure(inst) && inst->op != OP_CALL && inst->op != OP_BITCAST ? inst->results.items[0] : NULL;
        bool stops = result && type_is_numeric(result->type) &&
                     type_is_float(inst->operands.count ? inst->operands.items[0]->type : result->type) &&
                     (!type_is_float(result->type) || !is_marked(passing, result->serial));
        for (size_t i = 0; !stops && i < inst->operands.count; i++)
            set_mark(passing, inst->operands.items[i]->serial);
    }
}

static bool gets_no_gradient(const Marks *passing, const Inst *inst)
{
    return inst->op == OP_LOAD && type_is_numeric(inst->results.items[0]->type) &&
           type_is_float(inst->results.items[0]->type) && !is_marked(passing, inst->results.items[0]->serial);
}

/* Atomics on any other twin may be an error, on some target or for some of its types. */
static bool has_twin_of_plain_floats(const Global *global)
{
    const Twin *twin = twin_of(global);
    const Type *element = without_block(bound_type(twin->global))->element;
    return !twin->is_mentioned && element && element->kind == TYPE_SCALAR && element->scalar == SCALAR_FLOAT;
}

/* A plain path that needs groups to return early is of no use to a kernel that spends its time on other atomics. */
static bool is_skipping_worth_it(const Addresses *addresses, UsesOfResources sets)
{
    enum { USUAL_TRIPS = 100, MOST_ATOMICS_PER_PLAIN_USE = 8 };
    double counts[2] = {0};
    FOR_EACH (i, sets)
        FOR_EACH (k, sets.items[i]->all) {
            const Inst *inst = sets.items[i]->all.items[k].inst;
            double count = 1;
            for (const Inst *loop = loop_around(inst->parent); loop; loop = loop_around(loop->parent))
                count *= fmin(most_trips(loop), USUAL_TRIPS);
            bool is_plain =
                is_marked(&addresses->private_uses, inst->serial) || table_get(&addresses->tests, inst->serial);
            if (is_plain && !has_twin_of_plain_floats(sets.items[i]->global))
                return true;
            counts[is_plain] += count;
        }
    return counts[false] <= MOST_ATOMICS_PER_PLAIN_USE * counts[true];
}

Addresses study_addresses(Kernels *kernels, const Kernel *kernel, const Function *function)
{
    Arena *arena = kernels->arena;
    Addresses addresses = {study_uniformity(arena, kernel, function), .private_uses = marks_in(arena), table_in(arena)};
    if (!kernel || kernel->fragment || !kind_is_backward(kernel->replacement->kind))
        return addresses;
    addresses.skippable = skippable_axes(kernels, kernel);
    UsesOfResources sets = {0};
    Marks passing = marks_in(arena);
    mark_passing_floats(&passing, function->body);
    Map known = {.arena = arena};
    FOR_NESTED (inst, function->body) {
        Global *global = touched_global(arena, inst);
        if (!twin_of(global) || is_shared(global) || gets_no_gradient(&passing, inst))
            continue;
        global = global->memory->original ? global->memory->original : global;
        if (!map_get(&known, global)) {
            PUSH(arena, sets, NEW(arena, Uses));
            LAST(sets)->global = global;
            map_put(&known, global, LAST(sets));
        }
        Uses *uses = map_get(&known, global);
        PUSH(arena, uses->all, indexed_use(kernels, inst));
        if (written_global(arena, inst))
            PUSH(arena, uses->stores, LAST(uses->all));
    }
    FOR_EACH (i, sets)
        prove(kernels, &addresses, sets.items[i]);
    if (addresses.skipped && !is_skipping_worth_it(&addresses, sets)) {
        addresses = (Addresses){addresses.uniformity, .private_uses = marks_in(arena), table_in(arena)};
        FOR_EACH (i, sets)
            prove(kernels, &addresses, sets.items[i]);
    }
    prove_in_group_memory(kernels, &addresses);
    return addresses;
}

Sharing load_sharing(const Addresses *addresses, const Inst *load, Values path)
{
    if (is_marked(&addresses->private_uses, load->serial))
        return SHARING_NONE;
    /* A sum across the wave may leave each lane with another buffer, which the source did not ask of the device. */
    const Global *global = touched_global(load->parent->arena, load);
    if (global && global->memory->rank && value_region(path.items[0]))
        return SHARING_SOME;
    bool differs =
        table_get(&addresses->tests, load->serial) || seems_to_move_along_x(addresses->uniformity.kernel, path);
    return differs ? SHARING_SOME : SHARING_PERHAPS_ALL;
}

/* Threads may all store one value to one place. Its gradient must then go to only one of them. */
Sharing store_sharing(const Addresses *addresses, const Inst *store)
{
    return is_marked(&addresses->private_uses, store->serial) ? SHARING_NONE : SHARING_SOME;
}
