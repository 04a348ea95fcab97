/* A short loop only keeps each trip's gradient, so it stays simple enough to be unrolled. Afterwards lane k takes the
 * wave's sum for trip k, and one atomic instruction serves 8 trips. */
#include <math.h>
#include <stdlib.h>

#include "analysis/range.h"
#include "kernel/access/access.h"
#include "kernel/reduce/sums.h"

enum { MOST_TRIPS = 32, MOST_FLOATS = 64 };

struct ShortLoop {
    const Inst *loop;
    VEC(const Inst *) calls;
    Values conditions;
    uint32_t trips;
};

/* Slots are numbered from the counter's lowest value, whichever way it runs. */
static Value *lowest_counter(Module *module, const Inst *loop)
{
    const Value *start = constant_of(loop->operands.items[LOOP_START]);
    double fall = loop->counter.step < 0 ? (most_trips(loop) - 1) * loop->counter.step : 0;
    return constant(module, start->type, constant_real(start) + fall);
}

static Value *stride(Module *module, const Inst *loop)
{
    return constant(module, loop->operands.items[LOOP_START]->type, abs(loop->counter.step));
}

static bool has_indices_by_counter(const Kernels *kernels, const Inst *call, const Region *body)
{
    Values indices = indices_of(kernels, call);
    FOR_EACH (i, indices)
        if (!can_copy_out(indices.items[i], body, body->params.items[0]))
            return false;
    return true;
}

ShortLoop *open_short_loop(Summer *summer, const Inst *loop)
{
    Kernels *kernels = summer->kernels;
    Module *module = kernels->module;
    /* In a loop that stays rolled, the gradients would leave the registers. */
    bool stays_rolled = loop->hints && loop->hints->unrolling == UNROLL_NEVER;
    if (stays_rolled || !constant_of(loop->operands.items[LOOP_START]) ||
        !constant_of(loop->operands.items[LOOP_END]) || most_trips(loop) > MOST_TRIPS)
        return NULL;
    ShortLoop *plan = NEW(kernels->arena, ShortLoop);
    *plan = (ShortLoop){loop, .trips = (uint32_t)most_trips(loop)};
    size_t floats = 0;
    FOR_INSTS (inst, loop->regions[0]) {
        if (!adds_gradient(kernels, inst, SHARING_PERHAPS_ALL))
            continue;
        const Type *type = type_array(module->types, LAST(inst->operands)->type, plan->trips);
        if (floats + type_scalar_count(type) > MOST_FLOATS ||
            !has_indices_by_counter(kernels, inst, loop->regions[0]) ||
            !can_wait(summer, inst, loop, &plan->conditions))
            continue;
        floats += type_scalar_count(type);
        Name name = intern_format(module->context, "d_%s_by_trip", accessor_behind(kernels, inst)->global->stem);
        table_put(&summer->kept, inst->serial, build_variable(summer->cloner.builder, type, name));
        PUSH(kernels->arena, plan->calls, inst);
    }
    return plan->calls.count ? plan : NULL;
}

bool keep_gradient(Summer *summer, const Inst *inst)
{
    Builder *builder = summer->cloner.builder;
    Value *variable = table_get(&summer->kept, inst->serial);
    if (!variable)
        return false;
    const Inst *loop = inst->parent->owner;
    Value *counter = cloned(&summer->cloner, inst->parent->params.items[0]);
    Value *slot = build2(builder, OP_SUB, counter, lowest_counter(builder->module, loop));
    slot = build2(builder, OP_DIV, slot, stride(builder->module, loop));
    build_store(builder, build_element(builder, variable, slot), cloned(&summer->cloner, LAST(inst->operands)));
    return true;
}

static Value *kept_gradient(const Summer *summer, const Inst *call, Value *slot)
{
    Builder *builder = summer->cloner.builder;
    return build_load(builder, build_element(builder, table_get(&summer->kept, call->serial), slot));
}

/* `gradients` has one for each call. */
static void add_for_slot(Summer *summer, const ShortLoop *plan, Value *slot, Values gradients, Sharing sharing)
{
    Builder *builder = summer->cloner.builder;
    const Region *body = plan->loop->regions[0];
    Value *counter = build_convert(builder, body->params.items[0]->type, slot);
    counter = build2(builder, OP_MUL, stride(builder->module, plan->loop), counter);
    Cloner copier = cloner_for(builder);
    bind_unnamed(&copier, body->params.items[0],
                 build2(builder, OP_ADD, counter, lowest_counter(builder->module, plan->loop)));
    FOR_EACH (i, plan->calls) {
        const Inst *call = plan->calls.items[i];
        Values indices = values_copy(builder->module->arena, indices_of(summer->kernels, call));
        FOR_EACH (k, indices)
            indices.items[k] = copy_out(&copier, &summer->cloner, indices.items[k], body);
        add_with_sharing(summer->kernels, builder, accessor_behind(summer->kernels, call),
                         operands_like(summer->kernels, call, indices, gradients.items[i]), sharing);
    }
}

/* Gives its counter. */
static Value *enter_loop(Builder *builder, Value *end, int32_t step, const char *name)
{
    Region *body = build_loop(builder, zero(builder->module, end->type), (Counter){OP_LESS, step}, end)->regions[0];
    builder_enter(builder, body);
    return name_value(body->params.items[0], intern(builder->module->context, name), false);
}

/* Both of these add for the `count` slots from `first` on. */
static void add_by_lane(Summer *summer, const ShortLoop *plan, Value *first, Value *count)
{
    Kernels *kernels = summer->kernels;
    Builder *builder = summer->cloner.builder;
    Value *lane = build_lane_index(builder), *turn = enter_loop(builder, count, 1, "turn");
    Inst *loop = turn->region->owner;
    Value *slot = build2(builder, OP_ADD, first, turn), *is_own = build2(builder, OP_EQUAL, turn, lane);
    FOR_EACH (i, plan->calls) {
        Value *sum = build_sum_if(kernels, builder, constant_bool(kernels->module, true),
                                  kept_gradient(summer, plan->calls.items[i], slot), false);
        Value *own = add_carried(kernels->module, loop, zero(kernels->module, sum->type));
        set_next(name_value(own, intern(kernels->module->context, "own_sum"), true),
                 build3(builder, OP_SELECT, is_own, sum, own));
    }
    builder_leave(builder);
    builder_enter(builder, build_inst(builder, OP_IF, VALUES(build2(builder, OP_LESS, lane, count)))->regions[0]);
    add_for_slot(summer, plan, build2(builder, OP_ADD, first, lane), loop->results, SHARING_WAVES);
    builder_leave(builder);
}

static void add_by_trip(Summer *summer, const ShortLoop *plan, Value *first, Value *count, Value *agree)
{
    Builder *builder = summer->cloner.builder;
    Value *turn = enter_loop(builder, count, 1, "turn"), *slot = build2(builder, OP_ADD, first, turn);
    Values gradients = {0};
    FOR_EACH (i, plan->calls)
        PUSH(builder->module->arena, gradients,
             build_sum_if(summer->kernels, builder, agree, kept_gradient(summer, plan->calls.items[i], slot), true));
    add_for_slot(summer, plan, slot, gradients, SHARING_PERHAPS_ALL);
    builder_leave(builder);
}

/* Lanes need not meet again after they have parted, so this is asked anew just before each round of sums. */
static Value *build_has_first_lanes(Kernels *kernels, Builder *builder, Value *count)
{
    Value *is_among = build2(builder, OP_LESS, build_lane_index(builder), count);
    Value *present = build_wave_sum(builder, build_convert(builder, count->type, is_among));
    return name_value(build2(builder, OP_EQUAL, present, count), intern(kernels->module->context, "has_first_lanes"),
                      true);
}

void add_what_is_kept(Summer *summer, const ShortLoop *plan)
{
    Builder *builder = summer->cloner.builder;
    Value *trips = constant(builder->module, scalar_type(summer->kernels, SCALAR_UINT), plan->trips);
    Value *width = constant(builder->module, trips->type, fmin(plan->trips, USUAL_LEAST_LANES));
    Value *agree = build_agreement(summer, plan->conditions);
    Value *first = enter_loop(builder, trips, USUAL_LEAST_LANES, "first"), *count = width;
    if (plan->trips % width->number.integer)
        count = build2(builder, OP_MIN, build2(builder, OP_SUB, trips, first), width);
    Value *has_lanes = build_has_first_lanes(summer->kernels, builder, count);
    Inst *branch = build_inst(builder, OP_IF, VALUES(build2(builder, OP_AND, agree, has_lanes)));
    builder_enter(builder, branch->regions[0]);
    add_by_lane(summer, plan, first, count);
    builder_enter(builder, branch->regions[1]);
    add_by_trip(summer, plan, first, count, agree);
    builder_leave(builder);
    builder_leave(builder);
}
