#include "kernel/access/addresses.h"
#include "ir/signature.h"
#include "kernel/reduce/reduce.h"

/* The uses of one global, or those of one array of group memory between two barriers. */
typedef struct Uses {
    Global *global;
    IndexedUses all, stores;
} Uses;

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

static bool are_private(const Addresses *addresses, const Global *global, IndexedUses uses)
{
    unsigned axes =
        axes_in_group(addresses->uniformity.kernel) | (is_shared(global) ? 0 : OF_GROUPS & ~addresses->skippable);
    return !(axes & ~axes_told_apart(&addresses->uniformity, uses));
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

static void prove(Kernels *kernels, Addresses *addresses, const Uses *uses)
{
    const Global *global = uses->global;
    /* A host may bind one buffer at several indices. */
    if (global->memory->rank)
        return;
    bool has_all =
        !is_shared(global) && !twin_of(global)->is_mentioned && !map_number(&kernels->used_in_callees, global) &&
        !may_share_twin(kernels, addresses->uniformity.kernel, global) && !type_is_texture(bound_type(global));
    IndexedUses proven = has_all && are_private(addresses, global, uses->all)                 ? uses->all
                         : uses->stores.count && are_private(addresses, global, uses->stores) ? uses->stores
                                                                                              : (IndexedUses){0};
    FOR_EACH (i, proven)
        set_mark(&addresses->private_uses, proven.items[i].inst->serial);
    if (proven.count && !is_shared(global))
        addresses->skipped = addresses->skippable;
}

Addresses study_addresses(Kernels *kernels, const Kernel *kernel, const Function *function)
{
    Arena *arena = kernels->arena;
    Addresses addresses = {study_uniformity(arena, kernel, function), .private_uses = marks_in(arena)};
    if (!kernel || kernel->fragment || !kind_is_backward(kernel->replacement->kind))
        return addresses;
    addresses.skippable = skippable_axes(kernels, kernel);
    VEC(Uses *) sets = {0};
    Map of_resources = {.arena = arena}, of_phase = of_resources;
    FOR_NESTED (inst, function->body) {
        if (is_barrier(inst) && !inst->parent->owner)
            of_phase = (Map){.arena = arena};
        Global *global = touched_global(arena, inst);
        if (!twin_of(global))
            continue;
        global = global->memory->original ? global->memory->original : global;
        Map *known = is_shared(global) ? &of_phase : &of_resources;
        if (!map_get(known, global)) {
            PUSH(arena, sets, NEW(arena, Uses));
            LAST(sets)->global = global;
            map_put(known, global, LAST(sets));
        }
        Uses *uses = map_get(known, global);
        PUSH(arena, uses->all, indexed_use(kernels, inst));
        if (written_global(arena, inst))
            PUSH(arena, uses->stores, LAST(uses->all));
    }
    FOR_EACH (i, sets)
        prove(kernels, &addresses, sets.items[i]);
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
    return seems_to_move_along_x(addresses->uniformity.kernel, path) ? SHARING_SOME : SHARING_PERHAPS_ALL;
}

/* Threads may all store one value to one place. Its gradient must then go to only one of them. */
Sharing store_sharing(const Addresses *addresses, const Inst *store)
{
    return is_marked(&addresses->private_uses, store->serial) ? SHARING_NONE : SHARING_SOME;
}
