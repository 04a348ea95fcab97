/* Group memory in a backward kernel, as values.
 *
 * Between two barriers, every load sees the memory as it was at the first: a snapshot, of which each thread can hold a
 * share. A load takes that snapshot as an operand; the stores form a chain from it; and the next barrier turns the
 * chain into a new snapshot. So a store that nothing needs is dead code, and a loop's checkpoints hold the memory like
 * any other state. phases.c turns all this back into loads, stores and barriers. */
#include "kernel/group/group.h"

/* Stands last in each region that has barriers, so that no store is pending as it is left. */
static const char PHASE_END[] = "";

static Value *build_marker(Kernels *kernels, Builder *builder, Marker marker, const Type *result, Values operands)
{
    Builder unused;
    Function *function =
        open_function(kernels, &unused, marker.global ? marker.global->stem : "phase", result, operands);
    drop_body(function);
    function->generated = false;
    function->is_built_in = function->summarized = true;
    function->effects = EFFECT_READS;
    function->access.loads_from_group = marker.kind == MARKER_LOAD;
    Marker *kept = NEW(kernels->arena, Marker);
    *kept = marker;
    map_put(&kernels->markers, function, kept);
    return build_call(builder, function, operands).items[0];
}

static Values operands_for(Arena *arena, Value *first, Values path)
{
    Values operands = values_copy(arena, VALUES(first));
    FOR_EACH (i, path)
        PUSH(arena, operands, path.items[i]);
    return operands;
}

Value *build_group_load(Kernels *kernels, Builder *builder, Value *snapshot, Access access)
{
    return build_marker(kernels, builder, (Marker){MARKER_LOAD, access.global, NULL},
                        build_place(builder, access)->type, operands_for(kernels->arena, snapshot, access.path));
}

Value *build_group_store(Kernels *kernels, Builder *builder, Value *chain, Access access, Value *value,
                         Function *atomic)
{
    Values operands = operands_for(kernels->arena, chain, access.path);
    PUSH(kernels->arena, operands, value);
    return build_marker(kernels, builder, (Marker){MARKER_STORE, access.global, atomic}, chain->type, operands);
}

Group *open_group(Exposer *exposer, const Kernel *kernel, Function *function)
{
    Kernels *kernels = exposer->kernels;
    Group *group = NEW(kernels->arena, Group);
    Map seen = {.arena = kernels->arena};
    bool has_barrier = false;
    FOR_NESTED (inst, function->body) {
        has_barrier |= is_barrier(inst);
        group->has_fences |= built_in_rule(inst) == RULE_FENCE;
        if (inst->op == OP_GLOBAL && is_shared(inst->global) && !map_number(&seen, inst->global)) {
            map_put_number(&seen, inst->global, 1);
            PUSH(kernels->arena, group->arrays, inst->global);
        }
    }
    if (!has_barrier && !group->arrays.count)
        return NULL;
    group->kernel = kernel;
    group->snapshot = snapshot_type(kernels, group);
    Builder builder = builder_at(kernels->module, function->body, function->body->first);
    group->current = build_variable(&builder, group->snapshot, intern(kernels->module->context, "snapshot"));
    group->chain = build_variable(&builder, scalar_type(kernels, SCALAR_INT), NULL);
    build_store(&builder, group->current, zero(kernels->module, group->snapshot));
    map_put(&kernels->groups, kernel, group);
    return group;
}

static Value *variable(Exposer *exposer, Value *original)
{
    return cloned(&exposer->cloner, original);
}

static void begin_stores(Exposer *exposer)
{
    Group *group = exposer->group;
    Builder *builder = exposer->cloner.builder;
    if (group->has_stores)
        return;
    group->has_stores = true;
    note_chain(exposer, build_marker(exposer->kernels, builder, (Marker){.kind = MARKER_BEGIN}, group->chain->type,
                                     VALUES(build_load(builder, variable(exposer, group->current)))));
}

void note_chain(Exposer *exposer, Value *chain)
{
    build_store(exposer->cloner.builder, variable(exposer, exposer->group->chain), chain);
}

Value *chain_for_store(Exposer *exposer, Access access, const Inst *store)
{
    begin_stores(exposer);
    PUSH(exposer->kernels->arena, exposer->group->stored, (GroupStore){access, store});
    return build_load(exposer->cloner.builder, variable(exposer, exposer->group->chain));
}

static void refuse_load(Kernels *kernels, const Global *global, const Span *span)
{
    refuse_use(kernels, span,
               format_string(kernels->arena,
                             "'%s' may be read here after a store to it with no barrier between, at another index: not "
                             "supported in a backward kernel",
                             global->name),
               "keep the value in a local variable, or put a barrier between the two");
}

static bool are_in_other_sides(const Inst *first, const Inst *second)
{
    for (const Region *region = first->parent; region->owner; region = region->owner->parent)
        if (region->owner->op == OP_IF && region == region->owner->regions[0] &&
            region_within(second->parent, region->owner->regions[1]))
            return true;
    return false;
}

Value *snapshot_for_load(Exposer *exposer, Access access, const Inst *load)
{
    const Group *group = exposer->group;
    FOR_EACH (i, group->stored) {
        GroupStore store = group->stored.items[i];
        if (store.access.global == access.global && !are_in_other_sides(store.inst, load) &&
            (may_overlap(store.access.path, access.path) ||
             may_meet_in_group(exposer->kernels, &exposer->addresses, store.inst, load)))
            refuse_load(exposer->kernels, access.global, load->span);
    }
    return build_load(exposer->cloner.builder, variable(exposer, group->current));
}

static Value *run_sync(Kernels *kernels, Builder *builder, const Accessor *accessor, Values inputs)
{
    return build_marker(kernels, builder, (Marker){MARKER_SYNC, NULL, accessor->callee}, accessor->result, inputs);
}

static Value *sync_gradient(Kernels *kernels, Builder *builder, const Accessor *accessor, Values inputs,
                            Value *gradient)
{
    (void)kernels, (void)inputs, (void)gradient;
    if (accessor->group->has_fences)
        build_built_in(builder, BUILT_IN_BUFFER_FENCE, NULL, NO_VALUES);
    if (accessor->callee)
        build_call(builder, accessor->callee, NO_VALUES);
    else
        build_barrier(builder);
    return NULL;
}

static const AccessorKind SYNC = {run_sync, .gradient = sync_gradient};

/* With no `barrier`, only if there are stores to end. */
static void end_phase(Exposer *exposer, Function *barrier)
{
    Group *group = exposer->group;
    Builder *builder = exposer->cloner.builder;
    if (!barrier && !group->has_stores)
        return;
    begin_stores(exposer);
    Accessor accessor = {&SYNC, .callee = barrier, .group = group, .result = group->snapshot};
    Value *chain = build_load(builder, variable(exposer, group->chain));
    build_store(builder, variable(exposer, group->current),
                call_accessor(exposer->kernels, builder, accessor, VALUES(chain)));
    group->has_stores = false;
    group->stored.count = 0;
}

static bool stores_to_group(const Inst *inst)
{
    bool writes = inst->op == OP_STORE ||
                  (inst->op == OP_CALL && inst->callee->params.count > 1 && inst->callee->params.items[0].is_place);
    const Inst *root = writes ? defined_by(place_root(inst->operands.items[0]), OP_GLOBAL) : NULL;
    return root && is_shared(root->global);
}

/* Whether it is `counter * constant` or the counter itself, plus something that the loop does not change. */
static bool moves_with(const Value *index, const Region *body)
{
    if (index == body->params.items[0])
        return true;
    const Inst *inst = is_defined_in(index, body) && index->kind == VALUE_RESULT ? index->inst : NULL;
    if (type_is_float(index->type) || scalar_bytes(index->type->scalar) < 4 || type_is_bool(index->type))
        return false;
    if (inst && inst->op == OP_CONVERT)
        return moves_with(inst->operands.items[0], body);
    for (int i = 0; i < 2 && inst && (inst->op == OP_ADD || inst->op == OP_SUB || inst->op == OP_MUL); i++) {
        const Value *other = inst->operands.items[1 - i];
        if (moves_with(inst->operands.items[i], body) &&
            (inst->op == OP_MUL ? constant_of(other) != NULL : !is_defined_in(other, body)))
            return true;
    }
    return false;
}

/* In a loop with no barrier, a load may follow the store of an earlier trip, unless each trip has its own cell. */
static void check_trips(Exposer *exposer, const Region *body)
{
    Kernels *kernels = exposer->kernels;
    FOR_NESTED (store, body) {
        Access stored = stores_to_group(store) ? access_of(kernels->arena, store->operands.items[0]) : (Access){0};
        for (const Inst *load = stored.global ? body->first : NULL; load; load = next_nested(load, body)) {
            Access loaded = load->op == OP_LOAD ? access_of(kernels->arena, load->operands.items[0]) : (Access){0};
            bool is_apart = loaded.global != stored.global;
            for (size_t i = 0; i < loaded.path.count && i < stored.path.count; i++) {
                const Value *a = loaded.path.items[i], *b = stored.path.items[i];
                is_apart =
                    is_apart || (a == b ? moves_with(a, body) : a->kind == VALUE_CONSTANT && b->kind == VALUE_CONSTANT);
            }
            if (!is_apart ||
                (loaded.global == stored.global && may_meet_in_group(kernels, &exposer->addresses, store, load)))
                refuse_load(kernels, loaded.global, load->span);
        }
    }
}

bool expose_phases(Exposer *exposer, Inst *inst)
{
    Group *group = exposer->group;
    if (!group)
        return false;
    if (is_barrier(inst)) {
        end_phase(exposer, inst->callee);
        return true;
    }
    if (inst->op == OP_NOTE && inst->note == PHASE_END) {
        end_phase(exposer, NULL);
        return true;
    }
    if (inst->regions[0] && has_inside(inst, is_barrier)) {
        end_phase(exposer, NULL);
        for (int i = 0; i < 2 && inst->regions[i]; i++) {
            Builder end = builder_at(exposer->kernels->module, inst->regions[i], NULL);
            build_inst(&end, OP_NOTE, NO_VALUES)->note = PHASE_END;
        }
    } else if (inst->regions[0] && has_inside(inst, stores_to_group)) {
        begin_stores(exposer);
        if (inst->op == OP_LOOP)
            check_trips(exposer, inst->regions[0]);
    }
    return false;
}
