/* In a long loop, each trip's sum is left with another lane, and the lanes add theirs together once all have one. So a
 * wave of n lanes makes one atomic instruction for n trips.
 *
 * Nothing makes lanes meet again after they have parted, so each trip counts them. Where some are missing, or they
 * disagree on the address, each lane holds its own gradient instead, for that one trip. */
#include "kernel/reduce/sums.h"

/* A call that adds a gradient, with the VARIABLEs that this lane holds for it. */
typedef struct Held {
    const Inst *call;
    Value *gradient;
} Held;

struct Batch {
    VEC(Held) held;
    Table variables; /* for each index that the loop changes */
    Census census;
    Value *agree, *turn;
};

static void make_variables(Summer *summer, Batch *batch, const Inst *loop, Held *held)
{
    Arena *arena = summer->kernels->arena;
    Builder *builder = summer->cloner.builder;
    Values indices = indices_of(summer->kernels, held->call);
    FOR_EACH (i, indices) {
        Value *index = indices.items[i];
        if (is_defined_in(index, loop->regions[0]) && !table_get(&batch->variables, index->serial))
            table_put(&batch->variables, index->serial, build_zeroed_variable(builder, index->type, "held_index"));
    }
    const char *name = format_string(arena, "held_d_%s", accessor_behind(summer->kernels, held->call)->global->stem);
    held->gradient = build_zeroed_variable(builder, LAST(held->call->operands)->type, name);
}

static Census take_census(Kernels *kernels, Builder *builder)
{
    Context *context = kernels->module->context;
    Value *lanes = name_value(build_active_count(builder), intern(context, "lanes"), true);
    return (Census){lanes,
                    name_value(build_system_number(builder, BUILT_IN_LANE_RANK), intern(context, "own_turn"), true)};
}

Batch *open_batch(Summer *summer, const Inst *loop, Values conditions)
{
    Kernels *kernels = summer->kernels;
    Builder *builder = summer->cloner.builder;
    Batch *batch = NEW(kernels->arena, Batch);
    FOR_INSTS (inst, loop->regions[0])
        if (!table_get(&summer->kept, inst->serial) && can_wait(summer, inst, loop, &conditions))
            PUSH(kernels->arena, batch->held, (Held){.call = inst});
    if (!batch->held.count)
        return NULL;
    batch->variables = table_in(kernels->arena);
    batch->census = summer->census.lanes ? summer->census : take_census(kernels, builder);
    summer->census = batch->census;
    batch->agree = build_agreement(summer, conditions);
    batch->turn = build_zeroed_variable(builder, batch->census.lanes->type, "turn");
    FOR_EACH (i, batch->held)
        make_variables(summer, batch, loop, &batch->held.items[i]);
    return batch;
}

static void store_if(Builder *builder, Value *condition, Value *variable, Value *value)
{
    build_store(builder, variable, build3(builder, OP_SELECT, condition, value, build_load(builder, variable)));
}

static bool is_held_earlier(const Summer *summer, const Held *held, const Value *index)
{
    for (const Held *earlier = summer->batch->held.items; earlier < held; earlier++) {
        Values indices = indices_of(summer->kernels, earlier->call);
        FOR_EACH (i, indices)
            if (indices.items[i] == index)
                return true;
    }
    return false;
}

static void hold(Summer *summer, const Held *held, Value *is_own, Value *gradient)
{
    Builder *builder = summer->cloner.builder;
    Values indices = indices_of(summer->kernels, held->call);
    FOR_EACH (i, indices) {
        Value *variable = table_get(&summer->batch->variables, indices.items[i]->serial);
        if (variable && !is_held_earlier(summer, held, indices.items[i]))
            store_if(builder, is_own, variable, cloned(&summer->cloner, indices.items[i]));
    }
    store_if(builder, is_own, held->gradient, gradient);
}

void add_what_is_held(Summer *summer, const Batch *batch)
{
    Builder *builder = summer->cloner.builder;
    FOR_EACH (i, batch->held) {
        Held held = batch->held.items[i];
        Values indices = values_copy(builder->module->arena, indices_of(summer->kernels, held.call));
        FOR_EACH (k, indices) {
            Value *variable = table_get(&batch->variables, indices.items[k]->serial);
            indices.items[k] = variable ? build_load(builder, variable) : cloned(&summer->cloner, indices.items[k]);
        }
        build_call(builder, held.call->callee,
                   operands_like(summer->kernels, held.call, indices, build_load(builder, held.gradient)));
        build_store(builder, held.gradient, zero(builder->module, held.gradient->type));
    }
}

/* The sums follow the count with no branch between that could part the lanes. */
static void take_turn(Summer *summer, const Batch *batch)
{
    Kernels *kernels = summer->kernels;
    Builder *builder = summer->cloner.builder;
    Value *are_all_here = build2(builder, OP_EQUAL, build_active_count(builder), batch->census.lanes);
    Value *together = name_value(build2(builder, OP_AND, batch->agree, are_all_here),
                                 intern(kernels->module->context, "are_together"), true);
    Values sums = {0};
    FOR_EACH (i, batch->held) {
        Value *gradient = cloned(&summer->cloner, LAST(batch->held.items[i].call->operands));
        Value *sum = build_sum_if(kernels, builder, constant_bool(kernels->module, true), gradient, false);
        PUSH(kernels->arena, sums, build3(builder, OP_SELECT, together, sum, gradient));
    }
    Value *apart = build1(builder, OP_NOT, together);
    Value *is_full = build2(builder, OP_EQUAL, build_load(builder, batch->turn), batch->census.lanes);
    builder_enter(builder, build_inst(builder, OP_IF, VALUES(build2(builder, OP_OR, is_full, apart)))->regions[0]);
    add_what_is_held(summer, batch);
    build_store(builder, batch->turn, zero(builder->module, batch->turn->type));
    builder_leave(builder);

    Value *turn = build_load(builder, batch->turn);
    Value *is_own = build2(builder, OP_OR, build2(builder, OP_EQUAL, turn, batch->census.rank), apart);
    name_value(is_own, intern(builder->module->context, "is_own_turn"), false);
    FOR_EACH (i, batch->held)
        hold(summer, &batch->held.items[i], is_own, sums.items[i]);
    Value *next = build2(builder, OP_ADD, turn, constant(builder->module, turn->type, 1));
    build_store(builder, batch->turn, build3(builder, OP_SELECT, together, next, batch->census.lanes));
}

bool hold_gradient(Summer *summer, const Inst *inst)
{
    const Batch *batch = summer->batch;
    for (size_t i = 0; batch && i < batch->held.count; i++) {
        if (batch->held.items[i].call != inst)
            continue;
        if (i + 1 == batch->held.count)
            take_turn(summer, batch);
        return true;
    }
    return false;
}
