/* Group memory in a backward kernel, as values.
 *
 * Between two barriers, every load sees an array as it was at the first: a snapshot, of which each thread can hold a
 * share. A load takes that snapshot as an operand; the stores form a chain from it; and the next barrier turns the
 * chain into a new snapshot. So a store that nothing needs is dead code, and a loop's checkpoints hold the array like
 * any other state. phases.c turns all this back into loads, stores and barriers. */
#include "kernel/group/group.h"

/* Stands last in each region that has barriers, so that no store is pending as it is left. */
static const char PHASE_END[] = "";

static Value *build_marker(Kernels *kernels, Builder *builder, Marker marker, const Type *result, Values operands)
{
    Builder unused;
    Function *function = open_function(kernels, &unused, marker.global->stem, result, operands);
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

GroupArray *group_array(const Group *group, const Global *global)
{
    FOR_EACH (i, group->arrays)
        if (group->arrays.items[i]->global == global)
            return group->arrays.items[i];
    return NULL;
}

static void add_array(Kernels *kernels, Group *group, Builder *builder, Global *global)
{
    GroupArray *array = NEW(kernels->arena, GroupArray);
    *array = (GroupArray){global, .snapshot = snapshot_type(kernels, group->kernel, global)};
    array->current =
        build_variable(builder, array->snapshot, intern_format(kernels->module->context, "%s_share", global->stem));
    array->chain = build_variable(builder, scalar_type(kernels, SCALAR_INT), NULL);
    build_store(builder, array->current, zero(kernels->module, array->snapshot));
    PUSH(kernels->arena, group->arrays, array);
}

/* Such a rule may use any buffer, and count on the source's barriers for that. */
static bool calls_users_rule(const Inst *inst, const void *unused)
{
    (void)unused;
    return inst->op == OP_CALL && inst->callee->rules.backward && !inst->callee->access.is_accessor;
}

Group *open_group(Exposer *exposer, const Kernel *kernel, Function *function)
{
    Kernels *kernels = exposer->kernels;
    Group *group = NEW(kernels->arena, Group);
    *group = (Group){kernel, .orders_buffers =
                                 exposer->addresses.meets_in_buffers ||
                                 find_inst(kernels->module, function, EDGES_DIFFERENTIATED, calls_users_rule, NULL)};
    Builder builder = builder_at(kernels->module, function->body, function->body->first);
    bool has_barrier = false;
    FOR_NESTED (inst, function->body) {
        has_barrier |= is_barrier(inst);
        group->has_fences |= built_in_rule(inst) == RULE_FENCE;
        if (inst->op == OP_GLOBAL && is_shared(inst->global) && !group_array(group, inst->global))
            add_array(kernels, group, &builder, inst->global);
        const Global *written = written_global(kernels->arena, inst);
        if (is_shared(written))
            PUSH(kernels->arena, group_array(group, written)->stores, inst);
    }
    if (!has_barrier && !group->arrays.count)
        return NULL;
    map_put(&kernels->groups, kernel, group);
    return group;
}

static Value *load_variable(Exposer *exposer, Value *original)
{
    return build_load(exposer->cloner.builder, cloned(&exposer->cloner, original));
}

static void store_variable(Exposer *exposer, Value *original, Value *value)
{
    build_store(exposer->cloner.builder, cloned(&exposer->cloner, original), value);
}

/* `first` is the first store since the last barrier, or the construct that has it. */
static void begin_stores(Exposer *exposer, GroupArray *array, const Inst *first)
{
    Kernels *kernels = exposer->kernels;
    if (array->has_stores)
        return;
    array->has_stores = true;
    Value *before = replaces_array(kernels->arena, array, first) ? zero(kernels->module, array->snapshot)
                                                                 : load_variable(exposer, array->current);
    store_variable(exposer, array->chain,
                   build_marker(kernels, exposer->cloner.builder, (Marker){MARKER_BEGIN, array->global, NULL},
                                array->chain->type, VALUES(before)));
}

void note_chain(Exposer *exposer, const Global *global, Value *chain)
{
    store_variable(exposer, group_array(exposer->group, global)->chain, chain);
}

Value *chain_for_store(Exposer *exposer, const Global *global)
{
    return load_variable(exposer, group_array(exposer->group, global)->chain);
}

Value *snapshot_for_load(Exposer *exposer, const Global *global)
{
    return load_variable(exposer, group_array(exposer->group, global)->current);
}

static Value *run_sync(Kernels *kernels, Builder *builder, const Accessor *accessor, Values inputs)
{
    return build_marker(kernels, builder, (Marker){MARKER_SYNC, accessor->global, NULL}, accessor->result, inputs);
}

/* Its callee, if any, is the source's own barrier, which may order what goes through buffers too. */
static Value *barrier_gradient(Kernels *kernels, Builder *builder, const Accessor *accessor, Values inputs,
                               Value *gradient)
{
    (void)kernels, (void)inputs, (void)gradient;
    build_barrier(builder);
    if (!accessor->callee || !accessor->group->orders_buffers)
        return NULL;
    if (accessor->group->has_fences)
        build_built_in(builder, BUILT_IN_BUFFER_FENCE, NULL, NO_VALUES);
    build_call(builder, accessor->callee, NO_VALUES);
    return NULL;
}

static Value *no_gradient(Kernels *kernels, Builder *builder, const Accessor *accessor, Values inputs, Value *gradient)
{
    (void)gradient;
    return give_nothing(kernels, builder, accessor, inputs);
}

static const AccessorKind SYNC = {run_sync, .gradient = no_gradient};
static const AccessorKind BARRIER = {give_nothing, .gradient = barrier_gradient};

/* Gives whether there were any. */
static bool end_stores(Exposer *exposer)
{
    bool had_stores = false;
    FOR_EACH (i, exposer->group->arrays) {
        GroupArray *array = exposer->group->arrays.items[i];
        if (!array->has_stores)
            continue;
        had_stores = true;
        array->has_stores = false;
        Accessor accessor = {&SYNC, array->global, .group = exposer->group, .result = array->snapshot};
        store_variable(exposer, array->current,
                       call_accessor(exposer->kernels, exposer->cloner.builder, accessor,
                                     VALUES(load_variable(exposer, array->chain))));
    }
    return had_stores;
}

static void begin_stores_in(Exposer *exposer, const Inst *inst, const Inst *top)
{
    const Global *written = written_global(builder_scratch(exposer->cloner.builder), inst);
    if (is_shared(written))
        begin_stores(exposer, group_array(exposer->group, written), top);
    for (int side = 0; side < 2 && inst->regions[side]; side++)
        FOR_INSTS (inner, inst->regions[side])
            begin_stores_in(exposer, inner, top);
}

bool expose_phases(Exposer *exposer, Inst *inst)
{
    if (!exposer->group)
        return false;
    bool ends_phase = inst->op == OP_NOTE && inst->note == PHASE_END;
    if (!ends_phase && !has_inside(inst, is_barrier)) {
        begin_stores_in(exposer, inst, inst);
        return false;
    }
    Accessor barrier = {&BARRIER, .callee = is_barrier(inst) ? inst->callee : NULL, .group = exposer->group};
    if (end_stores(exposer) || barrier.callee || exposer->addresses.has_whole_phases)
        call_accessor(exposer->kernels, exposer->cloner.builder, barrier, NO_VALUES);
    for (int i = 0; i < 2 && inst->regions[i]; i++) {
        Builder end = builder_at(exposer->kernels->module, inst->regions[i], NULL);
        build_inst(&end, OP_NOTE, NO_VALUES)->note = PHASE_END;
    }
    return !inst->regions[0];
}
