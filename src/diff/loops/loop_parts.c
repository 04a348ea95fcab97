/* The pieces that every backward form of a loop is built from. */
#include <math.h>
#include <stdlib.h>

#include "analysis/range.h"
#include "diff/loops/loops.h"

Inst *open_loop(const Reversal *reversal, Value *start, Counter counter, Value *end, const char *name)
{
    reversal->builder->span = reversal->loop->span;
    Inst *loop = build_loop(reversal->builder, start, counter, end);
    if (name)
        name_value(loop->regions[0]->params.items[0], intern(reversal->module->context, name), false);
    builder_enter(reversal->builder, loop->regions[0]);
    return loop;
}

Values carry(const Reversal *reversal, Inst *loop, Values firsts, Values named_like)
{
    Values carried = {0};
    FOR_EACH (i, firsts) {
        const Value *model = named_like.items[i];
        Value *param = firsts.items[i] ? add_carried(reversal->module, loop, firsts.items[i]) : NULL;
        if (param)
            name_value(carried_result(name_value(param, model->name, model->named_by_user)), model->name,
                       model->named_by_user);
        PUSH(reversal->scratch, carried, param);
    }
    return carried;
}

Values pass_to_next_trip(const Reversal *reversal, Values carried, Values nexts)
{
    Values results = {0};
    FOR_EACH (i, carried) {
        if (carried.items[i])
            set_next(carried.items[i], nexts.items[i]);
        PUSH(reversal->scratch, results, carried.items[i] ? carried_result(carried.items[i]) : NULL);
    }
    return results;
}

Values gradient_values(const Reversal *reversal)
{
    Values values = {0};
    FOR_EACH (i, reversal->gradients)
        PUSH(reversal->scratch, values, reversal->gradients.items[i].value);
    return values;
}

void set_gradients(Reversal *reversal, Values values)
{
    FOR_EACH (i, values)
        reversal->gradients.items[i].value = values.items[i];
}

const LoopHints *rolled_hints(void)
{
    static const LoopHints hints = {.unrolling = UNROLL_NEVER};
    return &hints;
}

void explain(const Reversal *reversal, Inst *loop, size_t bytes, bool stays_rolled, const char *format, ...)
{
    Arena *arena = reversal->module->arena;
    Text comment = {.arena = arena};
    va_list arguments;
    va_start(arguments, format);
    text_vformat(&comment, format, arguments);
    va_end(arguments);
    LoopHints *hints = NEW(arena, LoopHints);
    bool is_asked = reversal->loop->hints && reversal->loop->hints->is_rolled_in_source;
    *hints = (LoopHints){.unrolling = stays_rolled || is_asked ? UNROLL_NEVER : UNROLL_UNSAID,
                         .is_rolled_in_source = is_asked,
                         .comment = comment.bytes,
                         .stored_bytes = bytes};
    loop->hints = hints;
    loop->span = reversal->loop->span;
    reversal->transposer->stored_bytes += bytes;
}

static LoopHints *own_hints(const Reversal *reversal, Inst *loop)
{
    LoopHints *hints = NEW(reversal->module->arena, LoopHints);
    if (loop->hints)
        *hints = *loop->hints;
    loop->hints = hints;
    return hints;
}

void count_as_registers(const Reversal *reversal, Inst *loop, size_t bytes)
{
    own_hints(reversal, loop)->register_bytes = bytes;
    reversal->transposer->stored_bytes -= bytes;
}

void keep_rolled(const Reversal *reversal, Inst *loop)
{
    if (!loop->hints || loop->hints->unrolling == UNROLL_UNSAID)
        own_hints(reversal, loop)->unrolling = UNROLL_NEVER;
}

static Value *bound_of(const Reversal *reversal, size_t which)
{
    return primal_of(reversal->transposer, reversal->loop->operands.items[which]);
}

static Value *as_scalar(const Reversal *reversal, Scalar scalar, Value *value)
{
    return build_convert(reversal->builder, type_scalar(reversal->module->types, scalar), value);
}

/* Trips are numbered by an int. With a longer step than 1, the counter may go further than an int reaches. */
static Scalar distance_scalar(const Inst *loop)
{
    int32_t step = abs(loop->counter.step);
    return step == 1 || (most_trips(loop) + 1) * step <= INT32_MAX ? SCALAR_INT : SCALAR_UINT;
}

Value *counter_at(const Reversal *reversal, Value *trip)
{
    Builder *builder = reversal->builder;
    Value *start = bound_of(reversal, LOOP_START);
    int32_t step = reversal->loop->counter.step;
    Scalar own = start->type->scalar, scalar = own == SCALAR_UINT ? own : distance_scalar(reversal->loop);
    trip = as_scalar(reversal, scalar, trip);
    Value *distance = build2(builder, OP_MUL, constant(reversal->module, trip->type, abs(step)), trip);
    start = as_scalar(reversal, scalar, start);
    return as_scalar(reversal, own,
                     step > 0 ? build2(builder, OP_ADD, distance, start) : build2(builder, OP_SUB, start, distance));
}

/* How far the counter is from its start at `value`, which must not lie before the start. */
static Value *distance_to(const Reversal *reversal, Value *value)
{
    Value *start = bound_of(reversal, LOOP_START);
    Scalar scalar = start->type->scalar == SCALAR_UINT ? SCALAR_UINT : distance_scalar(reversal->loop);
    start = as_scalar(reversal, scalar, start);
    value = as_scalar(reversal, scalar, value);
    bool rises = reversal->loop->counter.step > 0;
    return build2(reversal->builder, OP_SUB, rises ? value : start, rises ? start : value);
}

/* Whether its end is never before its start. */
static bool has_ordered_bounds(const Inst *loop)
{
    Range start = range_of(loop->operands.items[LOOP_START]), end = range_of(loop->operands.items[LOOP_END]);
    return runs_at_least_once(loop) || (loop->counter.step > 0 ? start.high <= end.low : start.low >= end.high);
}

/* Whether a loop can count the other way, from next to the end to the start, with no overflow. */
static bool can_count_back(const Reversal *reversal)
{
    const Inst *loop = reversal->loop;
    Range start = range_of(loop->operands.items[LOOP_START]), end = range_of(loop->operands.items[LOOP_END]);
    return abs(loop->counter.step) == 1 && loop->operands.items[LOOP_START]->type->scalar == SCALAR_INT &&
           exact_trips(reversal) &&
           (loop->counter.step > 0 ? fmin(start.low, end.low) > INT32_MIN : fmax(start.high, end.high) < INT32_MAX);
}

Inst *open_reversed(const Reversal *reversal, Value *first, Value *count, Value **index, Value **counter)
{
    Builder *builder = reversal->builder;
    Value *none = constant_int(reversal->module, 0), *one = constant_int(reversal->module, 1);
    if (first || !can_count_back(reversal)) {
        Value *last =
            name_value(build2(builder, OP_SUB, count, one), intern(reversal->module->context, "last_trip"), false);
        Inst *loop = open_loop(reversal, last, (Counter){OP_GREATER_EQUAL, -1}, none, NULL);
        *index = loop->regions[0]->params.items[0];
        *counter = counter_at(reversal, build2(builder, OP_ADD, first ? first : none, *index));
        return loop;
    }
    Counter own = reversal->loop->counter, back = {own.step > 0 ? OP_GREATER_EQUAL : OP_LESS_EQUAL, -own.step};
    Value *last = bound_of(reversal, LOOP_END);
    if (own.test == OP_LESS || own.test == OP_GREATER)
        last = build2(builder, own.step > 0 ? OP_SUB : OP_ADD, last, one);
    Inst *loop = open_loop(reversal, last, back, bound_of(reversal, LOOP_START), NULL);
    *counter = loop->regions[0]->params.items[0];
    *index = distance_to(reversal, *counter);
    return loop;
}

Value *exact_trips(const Reversal *reversal)
{
    const Inst *loop = reversal->loop;
    Builder *builder = reversal->builder;
    if (loop->counter.test == OP_LOOP || !is_number(loop->regions[0]->yields.items[0], 1) || counter_may_wrap(loop))
        return NULL;
    int32_t step = abs(loop->counter.step);
    bool is_strict = loop->counter.test == OP_LESS || loop->counter.test == OP_GREATER;
    Value *start = bound_of(reversal, LOOP_START), *end = bound_of(reversal, LOOP_END);
    if (is_strict && step == 1) {
        if (!has_ordered_bounds(loop))
            end = build2(builder, loop->counter.step > 0 ? OP_MAX : OP_MIN, end, start);
        return as_scalar(reversal, SCALAR_INT, distance_to(reversal, end));
    }
    Value *trips = distance_to(reversal, end);
    trips = build2(builder, OP_SUB, trips, constant(reversal->module, trips->type, is_strict));
    trips =
        as_scalar(reversal, SCALAR_INT, build2(builder, OP_DIV, trips, constant(reversal->module, trips->type, step)));
    trips = build2(builder, OP_ADD, trips, constant_int(reversal->module, 1));
    if (runs_at_least_once(loop))
        return trips;
    return build3(builder, OP_SELECT, build2(builder, loop->counter.test, start, end), trips,
                  constant_int(reversal->module, 0));
}

uint32_t fixed_trips(const Reversal *reversal)
{
    const Value *trips = exact_trips(reversal);
    return trips && trips->kind == VALUE_CONSTANT ? (uint32_t)trips->number.integer : 0;
}

Value *number_trips(const Reversal *reversal, ForwardLoop *forward, Value **total)
{
    Module *module = reversal->module;
    if (*total && abs(reversal->loop->counter.step) == 1)
        return as_scalar(reversal, SCALAR_INT, distance_to(reversal, forward->counter));
    Name name = intern(module->context, "trips");
    forward->trips = name_value(add_carried(module, forward->loop, constant_int(module, 0)), name, true);
    if (!*total)
        *total = name_value(carried_result(forward->trips), name, true);
    return forward->trips;
}

static ForwardLoop enter_forward(Reversal *reversal, Inst *loop)
{
    Cloner *cloner = &reversal->transposer->primal.cloner;
    Region *body = loop->regions[0];
    ForwardLoop forward = {loop, body->params.items[0], values_from(body->params, 1), *reversal->builder, NULL};
    forward.state = values_copy(reversal->scratch, forward.state);
    bind_value(cloner, reversal->loop->regions[0]->params.items[0], forward.counter);
    bind_values(cloner, reversal->state, forward.state);
    /* What the builder has made since the loop must not be shared inside it. */
    *reversal->builder = builder_at(reversal->module, body, NULL);
    builder_follow(reversal->builder, loop);
    return forward;
}

ForwardLoop repeat_forward(Reversal *reversal)
{
    Transposer *transposer = reversal->transposer;
    Cloner *cloner = &transposer->primal.cloner;
    Inst *loop = clone_loop_head(cloner, reversal->loop);
    loop->statement = reversed_statement(reversal->module->arena, loop->statement);
    FOR_EACH (i, reversal->state) {
        add_carried(reversal->module, loop, cloned(cloner, carried_first(reversal->state.items[i])));
        if (is_marked(&transposer->late, reversal->loop->serial))
            bind_value(cloner, carried_result(reversal->state.items[i]), loop->results.items[i]);
    }
    return enter_forward(reversal, loop);
}

ForwardLoop reopen_forward(Reversal *reversal)
{
    Inst *loop = table_get(&reversal->transposer->forward, reversal->loop->serial);
    if (!loop)
        return repeat_forward(reversal);
    table_put(&reversal->transposer->forward, reversal->loop->serial, NULL);
    loop->regions[0]->first = loop->regions[0]->last = NULL;
    return enter_forward(reversal, loop);
}

Values copied_yields(const Reversal *reversal)
{
    Values yields = {0};
    PUSH(reversal->scratch, yields, reversal->loop->regions[0]->yields.items[0]);
    FOR_EACH (i, reversal->state)
        PUSH(reversal->scratch, yields, carried_next(reversal->state.items[i]));
    return cloned_all(&reversal->transposer->primal.cloner, yields);
}

void close_forward(Reversal *reversal, ForwardLoop *forward, Values yields)
{
    forward->loop->regions[0]->yields.items[0] = yields.items[0];
    pass_to_next_trip(reversal, forward->state, state_after(reversal, yields));
    if (forward->trips)
        set_next(forward->trips, build2(reversal->builder, OP_ADD, forward->trips, constant_int(reversal->module, 1)));
    *reversal->builder = forward->outside;
}
