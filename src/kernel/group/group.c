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

Value *chain_for_store(Exposer *exposer)
{
    begin_stores(exposer);
    return build_load(exposer->cloner.builder, variable(exposer, exposer->group->chain));
}

Value *snapshot_for_load(Exposer *exposer)
{
    return build_load(exposer->cloner.builder, variable(exposer, exposer->group->current));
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
}

static bool stores_to_group(const Inst *inst)
{
    bool writes = inst->op == OP_STORE ||
                  (inst->op == OP_CALL && inst->callee->params.count > 1 && inst->callee->params.items[0].is_place);
    const Inst *root = writes ? defined_by(place_root(inst->operands.items[0]), OP_GLOBAL) : NULL;
    return root && is_shared(root->global);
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
    }
    return false;
}
