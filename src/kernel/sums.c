/* After differentiation: sums a gradient across the wave before it is added to a twin, where the lanes agree on the
 * address. What cannot be proved of that is put to a vote.
 *
 * In a loop, each trip's sum is left with another lane, and the lanes add theirs together once all have one. So a wave
 * of n lanes makes one atomic instruction for n trips. */
#include "ir/source_form.h"
#include "kernel/state.h"
#include "opt/range.h"

enum { DEEPEST_INDEX = 12, FEWEST_BATCHED_TRIPS = 4 };

/* A call that adds a gradient, with VARIABLEs for the operands that this lane holds for it. */
typedef struct Held {
    const Inst *call;
    Values variables;
} Held;

typedef struct Batch {
    const Inst *loop;
    VEC(Held) held;
    Map indices; /* index → its VARIABLE, which the calls share */
    Value *agree, *size, *rank, *turn;
} Batch;

typedef struct Summer {
    Cloner cloner;
    Kernels *kernels;
    const Kernel *kernel; /* if the function is its replacement */
    Batch *batch;         /* of the innermost loop */
    Map votes;            /* index → whether all lanes have the same */
} Summer;

static const Accessor *accessor_behind(const Kernels *kernels, const Inst *inst)
{
    return inst->op == OP_CALL ? map_get(&kernels->accessor_of, inst->callee) : NULL;
}

static bool is_to_sum(const Kernels *kernels, const Inst *inst)
{
    const Accessor *accessor = accessor_behind(kernels, inst);
    return accessor && inst->callee->only_adds && accessor->sharing == SHARING_PERHAPS_ALL &&
           !is_number(LAST(inst->operands), 0);
}

/* The operands that choose the cell that it adds to. */
static Values indices_of(const Accessor *accessor, const Inst *call)
{
    Values indices = values_from(call->operands, accessor->group != NULL);
    indices.count--;
    return indices;
}

static bool is_outside(const Value *value, const Inst *loop)
{
    return !value_region(value) || !region_within(value_region(value), loop->regions[0]);
}

/* Whether all lanes have the same `value`. With a `loop`, that may rest on `conditions`: integers from outside it, on
 * which the lanes must agree. */
static bool is_wave_uniform(const Summer *summer, Value *value, const Inst *loop, Values *conditions, int depth);

static bool follows_from_operands(const Summer *summer, Value *value, const Inst *loop, Values *conditions, int depth)
{
    if (value->kind == VALUE_PARAM) {
        const Inst *owner = value->region->owner;
        if (!owner)
            return summer->kernel && summer->kernel->roles[value->index] == ROLE_GROUP;
        return !value->index && is_wave_uniform(summer, owner->operands.items[LOOP_START], loop, conditions, depth);
    }
    const Inst *inst = value->inst;
    if (inst->op == OP_GLOBAL)
        return inst->global->memory || inst->global->constant ||
               is_listed(inst->global->name, "gl_WorkGroupID gl_NumWorkGroups gl_WorkGroupSize");
    const Marker *marker = inst->op == OP_CALL ? map_get(&summer->kernels->markers, inst->callee) : NULL;
    bool loads_from_group = marker && marker->kind == MARKER_LOAD;
    if (!loads_from_group && (inst->op == OP_CALL || !is_pure(inst)))
        return false;
    for (size_t i = loads_from_group; i < inst->operands.count; i++)
        if (!is_wave_uniform(summer, inst->operands.items[i], loop, conditions, depth))
            return false;
    return true;
}

static bool is_wave_uniform(const Summer *summer, Value *value, const Inst *loop, Values *conditions, int depth)
{
    if (!value_region(value))
        return true;
    if (!loop || !is_outside(value, loop))
        return depth && follows_from_operands(summer, value, loop, conditions, depth - 1);
    if (is_wave_uniform(summer, value, NULL, NULL, depth))
        return true;
    PUSH(summer->kernels->arena, *conditions, value);
    return value->type->kind == TYPE_SCALAR && !type_is_float(value->type);
}

/* Whether all lanes have the same `values`, which are not yet cloned. */
static Value *build_agreement(Summer *summer, Values values)
{
    Kernels *kernels = summer->kernels;
    Builder *builder = summer->cloner.builder;
    Value *agree = constant_bool(kernels->module, true);
    Map counted = {.arena = kernels->arena};
    FOR_EACH (i, values) {
        Value *value = values.items[i], *vote = map_get(&summer->votes, value);
        if (map_number(&counted, value) || is_wave_uniform(summer, value, NULL, NULL, DEEPEST_INDEX))
            continue;
        map_put_number(&counted, value, 1);
        if (!vote || value_region(vote) != builder->region) {
            vote = build_all_equal(kernels, builder, cloned(&summer->cloner, value));
            map_put(&summer->votes, value, vote);
        }
        agree = build2(builder, OP_AND, agree, vote);
    }
    return name_value(agree, intern(kernels->module->context, "lanes_agree"), false);
}

/* The wave's sum where the lanes agree, in the first lane alone with `for_first`; else the lane's own value. */
static Value *build_sum_if(Kernels *kernels, Builder *builder, Value *agree, Value *value, bool for_first)
{
    Module *module = kernels->module;
    Inst *branch = is_number(agree, 1) ? NULL : build_inst(builder, OP_IF, VALUES(agree));
    if (branch)
        builder_enter(builder, branch->regions[0]);
    Value *sum = name_value(build_wave_sum(kernels, builder, value), intern(module->context, "wave_sum"), true);
    if (for_first)
        sum = build3(builder, OP_SELECT, build_is_first_lane(kernels, builder), sum, zero(module, value->type));
    if (branch)
        builder_leave(builder);
    return name_value(branch ? add_if_result(module, branch, sum, value) : sum, intern(module->context, "gradient"),
                      false);
}

static void add_at_once(Summer *summer, const Inst *call)
{
    Builder *builder = summer->cloner.builder;
    Values operands = cloned_all(&summer->cloner, call->operands);
    Value *agree = build_agreement(summer, indices_of(accessor_behind(summer->kernels, call), call));
    LAST(operands) = build_sum_if(summer->kernels, builder, agree, LAST(operands), true);
    build_call(builder, call->callee, operands);
}

/* Whether `inst` may need what `call` adds: it reads the same twin, or is a barrier, or writes what is unknown. */
static bool must_follow(const Kernels *kernels, const Inst *inst, const Inst *call)
{
    if (inst->op == OP_CALL && inst->callee->only_adds)
        return false;
    const Accessor *other = accessor_behind(kernels, inst);
    if (other && other->global)
        return twin_of(other->global) == twin_of(accessor_behind(kernels, call)->global);
    return inst_effects(inst) & EFFECT_WRITES;
}

static bool can_hold(const Summer *summer, const Inst *call, const Inst *loop, Values *conditions)
{
    Values indices = indices_of(accessor_behind(summer->kernels, call), call),
           more = values_copy(summer->kernels->arena, *conditions);
    FOR_EACH (i, indices)
        if (!is_wave_uniform(summer, indices.items[i], loop, &more, DEEPEST_INDEX))
            return false;
    FOR_NESTED (inst, loop->regions[0])
        if (must_follow(summer->kernels, inst, call))
            return false;
    *conditions = more;
    return true;
}

/* Whether all lanes make the same trips, if they agree on the function's parameters that it adds to `conditions`. */
static bool runs_in_step(const Summer *summer, const Inst *loop, Values *conditions)
{
    if (!is_number(loop->regions[0]->yields.items[0], 1) || most_trips(loop) < FEWEST_BATCHED_TRIPS)
        return false;
    for (int i = LOOP_START; i <= LOOP_END; i++) {
        Value *bound = loop->operands.items[i];
        if (bound->kind == VALUE_PARAM && !bound->region->owner)
            PUSH(summer->kernels->arena, *conditions, bound);
        else if (!is_wave_uniform(summer, bound, NULL, NULL, DEEPEST_INDEX))
            return false;
    }
    return true;
}

static Value *zeroed_variable(Builder *builder, const Type *type, const char *name)
{
    Name interned = intern(builder->module->context, name);
    Value *variable = name_value(build_variable(builder, type, interned), interned, true);
    build_store(builder, variable, zero(builder->module, type));
    return variable;
}

/* NULL for the operands that no lane needs to hold. */
static Values variables_for(Summer *summer, Batch *batch, const Inst *call)
{
    Arena *arena = summer->kernels->arena;
    Builder *builder = summer->cloner.builder;
    const Accessor *accessor = accessor_behind(summer->kernels, call);
    Values variables = {0};
    for (size_t i = 0; i + 1 < call->operands.count; i++) {
        const Value *index = call->operands.items[i];
        bool is_snapshot = accessor->group && !i;
        if (!is_snapshot && !is_outside(index, batch->loop) && !map_get(&batch->indices, index))
            map_put(&batch->indices, index, zeroed_variable(builder, index->type, "held_index"));
        PUSH(arena, variables, map_get(&batch->indices, index));
    }
    const char *name = format_string(arena, "held_d_%s", accessor->global->stem);
    PUSH(arena, variables, zeroed_variable(builder, LAST(call->operands)->type, name));
    return variables;
}

/* Lanes that disagree make batches of one trip. */
static void count_lanes(Summer *summer, Batch *batch)
{
    Kernels *kernels = summer->kernels;
    Builder *builder = summer->cloner.builder;
    const Batch *outer = summer->batch;
    if (outer && batch->loop->parent->owner == outer->loop && batch->agree == outer->agree) {
        batch->size = outer->size;
        batch->rank = outer->rank;
        return;
    }
    const Type *word = scalar_type(kernels, SCALAR_UINT);
    Value *one = constant(kernels->module, word, 1), *none = zero(kernels->module, word);
    batch->size = build3(builder, OP_SELECT, batch->agree, build_wave_sum(kernels, builder, one), one);
    batch->rank = build3(builder, OP_SELECT, batch->agree, build_lane_rank(kernels, builder), none);
    name_value(batch->size, intern(kernels->module->context, "lanes"), true);
    name_value(batch->rank, intern(kernels->module->context, "own_turn"), true);
}

/* NULL where the loop has nothing to hold. */
static Batch *open_batch(Summer *summer, const Inst *loop)
{
    Kernels *kernels = summer->kernels;
    Builder *builder = summer->cloner.builder;
    Values conditions = {0};
    if (!runs_in_step(summer, loop, &conditions))
        return NULL;
    Batch *batch = NEW(kernels->arena, Batch);
    FOR_INSTS (inst, loop->regions[0])
        if (is_to_sum(kernels, inst) && can_hold(summer, inst, loop, &conditions))
            PUSH(kernels->arena, batch->held, (Held){.call = inst});
    if (!batch->held.count)
        return NULL;
    batch->loop = loop;
    batch->indices.arena = kernels->arena;
    batch->agree = build_agreement(summer, conditions);
    count_lanes(summer, batch);
    batch->turn = zeroed_variable(builder, batch->size->type, "turn");
    FOR_EACH (i, batch->held)
        batch->held.items[i].variables = variables_for(summer, batch, batch->held.items[i].call);
    return batch;
}

static bool is_held_earlier(const Batch *batch, const Held *held, const Value *variable)
{
    for (const Held *earlier = batch->held.items; earlier < held; earlier++)
        FOR_EACH (i, earlier->variables)
            if (earlier->variables.items[i] == variable)
                return true;
    return false;
}

static void hold(Summer *summer, const Held *held)
{
    Builder *builder = summer->cloner.builder;
    const Batch *batch = summer->batch;
    Values operands = cloned_all(&summer->cloner, held->call->operands);
    LAST(operands) = build_sum_if(summer->kernels, builder, batch->agree, LAST(operands), false);
    Value *is_own = build2(builder, OP_EQUAL, build_load(builder, batch->turn), batch->rank);
    name_value(is_own, intern(builder->module->context, "is_own_turn"), false);
    FOR_EACH (i, operands) {
        Value *variable = held->variables.items[i];
        if (variable && !is_held_earlier(batch, held, variable))
            build_store(builder, variable,
                        build3(builder, OP_SELECT, is_own, operands.items[i], build_load(builder, variable)));
    }
}

static void add_what_is_held(Summer *summer, const Batch *batch)
{
    Builder *builder = summer->cloner.builder;
    FOR_EACH (i, batch->held) {
        Held held = batch->held.items[i];
        Values operands = values_copy(builder->module->arena, held.call->operands);
        FOR_EACH (k, operands) {
            Value *operand = operands.items[k], *variable = held.variables.items[k];
            if (variable)
                operands.items[k] = build_load(builder, variable);
            else
                operands.items[k] = is_outside(operand, batch->loop) ? cloned(&summer->cloner, operand)
                                                                     : zero(builder->module, operand->type);
        }
        build_call(builder, held.call->callee, operands);
        build_store(builder, LAST(held.variables), zero(builder->module, LAST(operands)->type));
    }
}

/* Makes room once every lane has had its turn. */
static void start_turn(Summer *summer, const Batch *batch)
{
    Builder *builder = summer->cloner.builder;
    Value *is_full = build2(builder, OP_EQUAL, build_load(builder, batch->turn), batch->size);
    builder_enter(builder, build_inst(builder, OP_IF, VALUES(is_full))->regions[0]);
    add_what_is_held(summer, batch);
    build_store(builder, batch->turn, zero(builder->module, batch->turn->type));
    builder_leave(builder);
}

static void end_turn(Builder *builder, const Batch *batch)
{
    Value *one = constant(builder->module, batch->turn->type, 1);
    build_store(builder, batch->turn, build2(builder, OP_ADD, build_load(builder, batch->turn), one));
}

static void sum_in_loop(Summer *summer, Inst *loop)
{
    Batch *outer = summer->batch, *batch = summer->batch = open_batch(summer, loop);
    clone_inst(&summer->cloner, loop);
    summer->batch = outer;
    if (batch)
        add_what_is_held(summer, batch);
}

static void sum_inst(Cloner *cloner, Inst *inst)
{
    Summer *summer = (Summer *)cloner;
    const Batch *batch = summer->batch;
    for (size_t i = 0; batch && i < batch->held.count; i++) {
        if (batch->held.items[i].call != inst)
            continue;
        if (!i)
            start_turn(summer, batch);
        hold(summer, &batch->held.items[i]);
        if (i + 1 == batch->held.count)
            end_turn(cloner->builder, batch);
        return;
    }
    if (inst->op == OP_LOOP)
        sum_in_loop(summer, inst);
    else if (is_to_sum(summer->kernels, inst))
        add_at_once(summer, inst);
    else
        clone_inst(cloner, inst);
}

void sum_across_waves(Kernels *kernels, Function *function)
{
    bool has_work = false;
    FOR_NESTED (inst, function->body)
        has_work |= is_to_sum(kernels, inst);
    /* In a pixel shader the first lane may be a helper, whose atomics are dropped. */
    if (!has_work || kernels->options.no_waves || !(kernels->module->is_compute || kernels->module->kernels.count))
        return;
    Summer summer = {{.visit = sum_inst}, kernels, .votes = {.arena = kernels->arena}};
    FOR_EACH (i, kernels->module->kernels)
        if (kernels->module->kernels.items[i]->replacement == function)
            summer.kernel = kernels->module->kernels.items[i];
    rewrite_body(kernels->module, function, &summer.cloner);
    promote_variables(kernels->module, function);
}
