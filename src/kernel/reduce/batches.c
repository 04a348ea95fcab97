/* In a long loop, each trip's sum is left with another lane, and the lanes add theirs together once all have one. So a
 * wave of n lanes makes one atomic instruction for n trips.
 *
 * Nothing makes lanes meet again after they have parted, so each trip counts them. Where some are missing, or they
 * disagree on the address, each lane holds its own gradient instead, for that one trip.
 *
 * A call under a condition only offers its gradient, and the wave sums that after the branch, where its lanes are
 * together. A trip in which no lane has a gradient is passed over. */
#include "analysis/threads.h"
#include "kernel/reduce/sums.h"

enum { MOST_OFFERED_FLOATS = 32 };

/* A call that adds a gradient, with the VARIABLEs that this lane holds for it. */
typedef struct Held {
    const Inst *call;
    Value *gradient;
    Lanes lanes; /* of a vector that it adds: those that may not be 0, which are all that is held; none for all */
    const Inst *branch; /* the IF of the loop's body that the call lies in; else NULL */
    Value *offer;       /* there, this trip's gradient */
} Held;

struct Batch {
    VEC(Held) held;
    Table variables;  /* for each index that the loop changes */
    Table offers;     /* for each of those that is known only under a condition: this trip's */
    const Inst *last; /* in the loop's body: the last call, or branch with one */
    bool has_offers;
    Census census;
    Value *agree, *turn;
};

static Lanes lanes_in_use(const Value *gradient)
{
    Lanes lanes = {0};
    for (uint8_t i = 0; gradient->type->kind == TYPE_VECTOR && i < gradient->type->count; i++)
        if (!is_number(lane_source((Lane){gradient, i}).value, 0))
            lanes.at[lanes.count++] = i;
    return lanes.count < gradient->type->count ? lanes : (Lanes){0};
}

/* What the call adds at the cursor, as it is held. */
static Value *narrowed(Summer *summer, const Held *held)
{
    Value *gradient = cloned(&summer->cloner, LAST(held->call->operands));
    return held->lanes.count ? build_swizzle(summer->cloner.builder, gradient, held->lanes) : gradient;
}

static Value *widened(Builder *builder, const Held *held, Value *gradient)
{
    Value *zeros = zero(builder->module, LAST(held->call->operands)->type);
    return held->lanes.count ? build_set_lanes(builder, zeros, held->lanes, gradient) : gradient;
}

/* The field that the call adds to, or else the resource. */
static Name stem_of(const Summer *summer, const Held *held)
{
    const Accessor *accessor = accessor_behind(summer->kernels, held->call);
    return accessor->function->output.detail ? accessor->function->output.detail : accessor->global->stem;
}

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
    const char *name = format_string(arena, "held_d_%s", stem_of(summer, held));
    const Type *type = LAST(held->call->operands)->type;
    held->lanes = lanes_in_use(LAST(held->call->operands));
    type = held->lanes.count ? type_vector(builder->module->types, type->scalar, held->lanes.count) : type;
    held->gradient = build_zeroed_variable(builder, type, name);
}

static Census take_census(Kernels *kernels, Builder *builder)
{
    Context *context = kernels->module->context;
    Value *lanes = name_value(build_active_count(builder), intern(context, "lanes"), true);
    return (Census){lanes,
                    name_value(build_system_number(builder, BUILT_IN_LANE_RANK), intern(context, "own_turn"), true)};
}

/* A lane that offers no index has 0, so it can take the others' as their unsigned maximum. */
static bool can_offer_indices(const Kernels *kernels, const Inst *call, const Region *body)
{
    Values indices = indices_of(kernels, call);
    FOR_EACH (i, indices) {
        const Value *index = indices.items[i];
        bool is_word = type_is_numeric(index->type) && index->type->kind != TYPE_MATRIX &&
                       (index->type->scalar == SCALAR_INT || index->type->scalar == SCALAR_UINT);
        if (!is_word && is_defined_in(index, body) && value_region(index) != body)
            return false;
    }
    return true;
}

typedef struct CallChooser {
    Summer *summer;
    Batch *batch;
    const Inst *loop;
    Values *conditions;
    size_t offered_floats;
} CallChooser;

/* `top` is the instruction of the loop's body that `inst` is, or lies in. */
static void choose_calls(CallChooser *chooser, const Inst *top, const Inst *inst)
{
    Summer *summer = chooser->summer;
    for (int side = 0; side < 2 && inst->op == OP_IF; side++)
        FOR_INSTS (inner, inst->regions[side])
            choose_calls(chooser, top, inner);
    if (!adds_gradient(summer->kernels, inst, SHARING_PERHAPS_ALL) || table_get(&summer->kept, inst->serial))
        return;
    size_t floats = inst == top ? 0 : type_scalar_count(LAST(inst->operands)->type);
    if (chooser->offered_floats + floats > MOST_OFFERED_FLOATS || (inst != top && !may_any_lane_add(summer, inst)) ||
        !can_offer_indices(summer->kernels, inst, top->parent) ||
        !can_wait(summer, inst, chooser->loop, chooser->conditions))
        return;
    PUSH(summer->kernels->arena, chooser->batch->held, (Held){.call = inst, .branch = inst == top ? NULL : top});
    chooser->offered_floats += floats;
    chooser->batch->last = top;
}

Batch *open_batch(Summer *summer, const Inst *loop, Values conditions)
{
    Kernels *kernels = summer->kernels;
    Builder *builder = summer->cloner.builder;
    Batch *batch = NEW(kernels->arena, Batch);
    CallChooser chooser = {summer, batch, loop, &conditions, 0};
    FOR_INSTS (inst, loop->regions[0])
        choose_calls(&chooser, inst, inst);
    if (!batch->held.count)
        return NULL;
    batch->has_offers = chooser.offered_floats;
    batch->variables = table_in(kernels->arena);
    batch->offers = table_in(kernels->arena);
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
                   operands_like(summer->kernels, held.call, indices,
                                 widened(builder, &held, build_load(builder, held.gradient))));
        build_store(builder, held.gradient, zero(builder->module, held.gradient->type));
    }
}

static Value *gradient_of_trip(Summer *summer, const Held *held)
{
    return held->offer ? build_load(summer->cloner.builder, held->offer) : narrowed(summer, held);
}

static Value *index_of_trip(Summer *summer, Value *index, Value *together)
{
    Builder *builder = summer->cloner.builder;
    Value *offer = table_get(&summer->batch->offers, index->serial);
    if (!offer)
        return cloned(&summer->cloner, index);
    Value *own = build_load(builder, offer), *bits = as_scalar(builder, SCALAR_UINT, own);
    Value *common = build_built_in(builder, BUILT_IN_WAVE_MAX, bits->type, VALUES(bits));
    name_value(common, intern(builder->module->context, "wave_index"), true);
    return build3(builder, OP_SELECT, together, build_convert(builder, own->type, common), own);
}

/* Fills `variables` with those that this lane holds, and gives what each gets if it is the lane's turn. */
static Values sum_trip(Summer *summer, Value *together, Values *variables)
{
    Kernels *kernels = summer->kernels;
    Builder *builder = summer->cloner.builder;
    const Batch *batch = summer->batch;
    Marks seen = marks_in(kernels->arena);
    Values values = {0};
    FOR_EACH (i, batch->held) {
        const Held *held = &batch->held.items[i];
        Values indices = indices_of(kernels, held->call);
        FOR_EACH (k, indices) {
            Value *variable = table_get(&batch->variables, indices.items[k]->serial);
            if (!variable || !set_mark(&seen, variable->serial))
                continue;
            PUSH(kernels->arena, *variables, variable);
            PUSH(kernels->arena, values, index_of_trip(summer, indices.items[k], together));
        }
        Value *gradient = gradient_of_trip(summer, held);
        Value *sum = build_sum_if(kernels, builder, constant_bool(kernels->module, true), gradient, false);
        PUSH(kernels->arena, *variables, held->gradient);
        PUSH(kernels->arena, values, build3(builder, OP_SELECT, together, sum, gradient));
    }
    return values;
}

static Value *build_any_has_gradient(Summer *summer)
{
    Builder *builder = summer->cloner.builder;
    Value *has = constant_bool(builder->module, false);
    FOR_EACH (i, summer->batch->held) {
        Value *gradient = gradient_of_trip(summer, &summer->batch->held.items[i]);
        Value *differs = build2(builder, OP_NOT_EQUAL, gradient, zero(builder->module, gradient->type));
        has = build2(builder, OP_OR, has, build1(builder, OP_ANY, differs));
    }
    name_value(has, intern(builder->module->context, "has_gradient"), true);
    return name_value(build_built_in(builder, BUILT_IN_WAVE_ANY, has->type, VALUES(has)),
                      intern(builder->module->context, "any_has_gradient"), true);
}

/* The sums follow the count with no branch between that could part the lanes. */
static void take_turn(Summer *summer, const Batch *batch)
{
    Kernels *kernels = summer->kernels;
    Builder *builder = summer->cloner.builder;
    Value *here = name_value(build_active_count(builder), intern(kernels->module->context, "lanes_here"), false);
    Value *are_all_here = build2(builder, OP_EQUAL, here, batch->census.lanes);
    Value *together = name_value(build2(builder, OP_AND, batch->agree, are_all_here),
                                 intern(kernels->module->context, "are_together"), true);
    Value *apart = build1(builder, OP_NOT, together);
    /* Lanes that are apart pass nothing over, or they would disagree on the turn once they have met again. */
    if (batch->has_offers) {
        Value *has_work = build2(builder, OP_OR, build_any_has_gradient(summer), apart);
        builder_enter(builder, build_inst(builder, OP_IF, VALUES(has_work))->regions[0]);
    }
    Values variables = {0}, values = sum_trip(summer, together, &variables);
    Value *is_full = build2(builder, OP_EQUAL, build_load(builder, batch->turn), batch->census.lanes);
    builder_enter(builder, build_inst(builder, OP_IF, VALUES(build2(builder, OP_OR, is_full, apart)))->regions[0]);
    add_what_is_held(summer, batch);
    build_store(builder, batch->turn, zero(builder->module, batch->turn->type));
    builder_leave(builder);

    Value *turn = build_load(builder, batch->turn);
    Value *is_own = build2(builder, OP_OR, build2(builder, OP_EQUAL, turn, batch->census.rank), apart);
    name_value(is_own, intern(builder->module->context, "is_own_turn"), false);
    FOR_EACH (i, variables)
        store_if(builder, is_own, variables.items[i], values.items[i]);
    Value *next = build2(builder, OP_ADD, turn, constant(builder->module, turn->type, 1));
    build_store(builder, batch->turn, build3(builder, OP_SELECT, together, next, batch->census.lanes));
    if (batch->has_offers)
        builder_leave(builder);
}

/* Before the branch that the call lies in. */
static void open_offer(Summer *summer, Held *held)
{
    Builder *builder = summer->cloner.builder;
    Table *offers = &summer->batch->offers;
    Values indices = indices_of(summer->kernels, held->call);
    FOR_EACH (i, indices) {
        const Value *index = indices.items[i];
        bool is_hidden =
            is_defined_in(index, held->branch->regions[0]) || is_defined_in(index, held->branch->regions[1]);
        if (is_hidden && !table_get(offers, index->serial))
            table_put(offers, index->serial, build_zeroed_variable(builder, index->type, "offered_index"));
    }
    held->offer = build_zeroed_variable(builder, held->gradient->type,
                                        format_string(summer->kernels->arena, "offered_d_%s", stem_of(summer, held)));
}

static void make_offer(Summer *summer, const Held *held)
{
    Builder *builder = summer->cloner.builder;
    Values indices = indices_of(summer->kernels, held->call);
    FOR_EACH (i, indices) {
        Value *offer = table_get(&summer->batch->offers, indices.items[i]->serial);
        if (offer)
            build_store(builder, offer, cloned(&summer->cloner, indices.items[i]));
    }
    build_store(builder, held->offer, narrowed(summer, held));
}

bool hold_gradient(Summer *summer, Inst *inst)
{
    Batch *batch = summer->batch;
    bool is_call = false, is_branch = false;
    for (size_t i = 0; batch && i < batch->held.count; i++) {
        Held *held = &batch->held.items[i];
        if (held->branch == inst)
            open_offer(summer, held);
        else if (held->branch && held->call == inst)
            make_offer(summer, held);
        is_branch |= held->branch == inst;
        is_call |= held->call == inst;
    }
    if (is_branch)
        clone_construct(summer, inst, (Census){0}, batch);
    if (batch && inst == batch->last)
        take_turn(summer, batch);
    return is_call || is_branch;
}
