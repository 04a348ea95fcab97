/* The rungs that run backward: with no state, with a tape, and in stretches between checkpoints that are evenly spaced.
 */
#include <math.h>

#include "analysis/live.h"
#include "analysis/range.h"
#include "diff/loops/choice.h"
#include "ir/describe.h"
#include "ir/formula.h"

Checkpoints plan_checkpoints(Reversal *reversal)
{
    Arena *arena = reversal->scratch;
    Checkpoints checkpoints = {reversal, NEW_ARRAY(arena, bool, reversal->state.count), .bytes = 0};
    const Region *trip = reversal->trip;
    Liveness liveness = liveness_in(arena, trip);
    for (bool grew = true; grew;) {
        grew = false;
        FOR_EACH (i, reversal->state)
            if (!checkpoints.kept[i] && (reversal->needed[i] || is_live(&liveness, trip->params.items[i + 1]))) {
                checkpoints.kept[i] = grew = true;
                checkpoints.bytes += type_bytes(reversal->state.items[i]->type);
                mark_live(&liveness, VALUES(trip->yields.items[i + 1]));
            }
    }
    return checkpoints;
}

Values take_step_forward(const Checkpoints *checkpoints, Value *counter, Values state, bool is_replay)
{
    const Reversal *reversal = checkpoints->reversal;
    if (checkpoints->step && (is_replay || checkpoints->step_gives_all))
        return call_step(reversal, checkpoints->step, trip_arguments(reversal, counter, state, NO_VALUES));
    return record_trip(&(Tape){.reversal = reversal}, NULL, 0, NULL, counter, state);
}

Values kept_state(const Checkpoints *checkpoints, Values state)
{
    Values kept = values_copy(checkpoints->reversal->scratch, state);
    FOR_EACH (i, kept)
        kept.items[i] = checkpoints->kept[i] ? kept.items[i] : NULL;
    return kept;
}

Values make_checkpoints(const Checkpoints *checkpoints, uint32_t count)
{
    Values slots = kept_state(checkpoints, checkpoints->reversal->state);
    FOR_EACH (i, slots)
        if (slots.items[i])
            slots.items[i] = make_slots(checkpoints->reversal, slots.items[i], count);
    return slots;
}

Values carry_checkpoints(const Checkpoints *checkpoints, Inst *loop, Values slots)
{
    const Reversal *reversal = checkpoints->reversal;
    Values carried = kept_state(checkpoints, slots);
    FOR_EACH (i, carried)
        if (carried.items[i])
            carried.items[i] = carry_slots(reversal, loop, slots.items[i], "checkpoint", reversal->state.items[i]);
    return carried;
}

Values put_checkpoint(const Checkpoints *checkpoints, Values slots, Value *index, Values state)
{
    Values changed = kept_state(checkpoints, slots);
    FOR_EACH (i, changed)
        if (changed.items[i])
            changed.items[i] = put_slot(checkpoints->reversal, slots.items[i], index, state.items[i]);
    return changed;
}

Values merge_checkpoints(const Checkpoints *checkpoints, Inst *branch, Values changed, Values old)
{
    Values merged = kept_state(checkpoints, old);
    FOR_EACH (i, merged)
        if (merged.items[i])
            merged.items[i] = add_if_result(checkpoints->reversal->module, branch, changed.items[i], old.items[i]);
    return merged;
}

Values get_checkpoint(const Checkpoints *checkpoints, Values slots, Value *index)
{
    Values state = kept_state(checkpoints, slots);
    FOR_EACH (i, state)
        if (state.items[i])
            state.items[i] =
                get_slot(checkpoints->reversal, slots.items[i], index, checkpoints->reversal->state.items[i]);
    return state;
}

static void reverse_with_tape(Reversal *reversal, Tape *tape, const TripCost *cost, uint32_t length)
{
    Value *trips = exact_trips(reversal);
    ForwardLoop forward = reopen_forward(reversal);
    Value *index = number_trips(reversal, &forward, &trips);
    close_forward(reversal, &forward, record_trip(tape, forward.loop, length, index, forward.counter, forward.state));
    Values gradients = gradient_values(reversal), last = {forward.loop->results.items, reversal->state.count, 0};
    Inst *loop = play_back(tape, NULL, trips, last, &gradients);
    set_gradients(reversal, gradients);
    size_t bytes = length * tape->bytes_per_trip;
    if (!bytes) {
        explain(reversal, loop, 0, false, "runs backward, because its gradients need no carried value; stores nothing");
        return;
    }
    explain(reversal, loop, bytes, false, "runs backward from %s of at most %s trips; stores %zu bytes%s",
            has_undo_log(tape) ? "an undo log" : "a tape",
            tape->length ? tape->length->name : format_string(reversal->scratch, "%u", length), bytes,
            tape->length ? " by default" : "");
    if (!may_unroll(reversal, cost, length)) {
        keep_rolled(reversal, loop);
        if (!is_short(cost, length))
            keep_rolled(reversal, forward.loop);
    } else if (fixed_trips(reversal) && !cost->has_loops && !cost->has_effects && is_short(cost, length)) {
        reversal->transposer->unrolled_floats += length * cost->kept;
        count_as_registers(reversal, loop, reversal->transposer->loop_depth ? bytes : 0);
    }
}

/* Runs `count` trips from number `first` forward onto a tape of that length, and then backward. */
static void reverse_by_tape(const Checkpoints *checkpoints, Tape *tape, uint32_t length, const LoopHints *hints,
                            Value *first, Value *count, Values state, Values *gradients)
{
    Reversal *reversal = checkpoints->reversal;
    Inst *loop = open_loop(reversal, constant_int(reversal->module, 0), (Counter){OP_LESS, 1}, count, "trip");
    Value *index = loop->regions[0]->params.items[0];
    state = carry(reversal, loop, state, reversal->state);
    Value *counter = counter_at(reversal, build2(reversal->builder, OP_ADD, first, index));
    Values yields = record_trip(tape, loop, length, index, counter, state);
    builder_leave(reversal->builder);
    Values last = pass_to_next_trip(reversal, state, state_after(reversal, yields));
    loop->hints = play_back(tape, first, count, last, gradients)->hints = hints;
}

static void reverse_group(const Checkpoints *checkpoints, Tape *tape, uint32_t group, Value *first, Values state,
                          Values *gradients)
{
    static const LoopHints unrolled = {.unrolling = UNROLL_ALWAYS};
    const Reversal *reversal = checkpoints->reversal;
    if (group == 1)
        *gradients = gradients_after(reversal, run_trip(reversal, counter_at(reversal, first), state, *gradients));
    else
        reverse_by_tape(checkpoints, tape, group, &unrolled, first, constant_int(reversal->module, group), state,
                        gradients);
}

/* The state after `count` trips from number `first`. */
static Values run_ahead(const Checkpoints *checkpoints, Value *first, Value *count, Values state)
{
    const Reversal *reversal = checkpoints->reversal;
    Inst *loop = open_loop(reversal, constant_int(reversal->module, 0), (Counter){OP_LESS, 1}, count, "replayed");
    loop->hints = rolled_hints();
    state = carry(reversal, loop, state, reversal->state);
    Value *trip = build2(reversal->builder, OP_ADD, first, loop->regions[0]->params.items[0]);
    Values yields = take_step_forward(checkpoints, counter_at(reversal, trip), state, true);
    builder_leave(reversal->builder);
    return pass_to_next_trip(reversal, state, state_after(reversal, yields));
}

void reverse_stretch(const Checkpoints *checkpoints, Tape *tape, Stretch stretch, Value *first, Value *trips,
                     Values state, Values *gradients)
{
    Reversal *reversal = checkpoints->reversal;
    Builder *builder = reversal->builder;
    Module *module = reversal->module;
    if (stretch.group == stretch.length) {
        reverse_group(checkpoints, tape, stretch.group, first, state, gradients);
        return;
    }
    Value *count = constant_int(module, stretch.length);
    if (trips->kind != VALUE_CONSTANT || trips->number.integer % stretch.length)
        count = build2(builder, OP_MIN, build2(builder, OP_SUB, trips, first), count);
    name_value(count, intern(module->context, "count"), false);
    if (!stretch.group) {
        reverse_by_tape(checkpoints, tape, stretch.length, rolled_hints(), first, count, state, gradients);
        return;
    }
    FOR_EACH (i, state)
        if (state.items[i]) {
            state.items[i]->name =
                intern_format(module->context, "first_%s", describe_value(module, reversal->state.items[i]));
            state.items[i]->named_by_user = true;
        }
    Value *last = build2(builder, OP_SUB, count, constant_int(module, stretch.group));
    Inst *loop = open_loop(reversal, last, (Counter){OP_GREATER_EQUAL, -(int32_t)stretch.group},
                           constant_int(module, 0), "ahead");
    loop->hints = rolled_hints();
    Value *ahead = loop->regions[0]->params.items[0];
    Values carried = *gradients = carry(reversal, loop, *gradients, reversal->tangents);
    state = run_ahead(checkpoints, first, ahead, state);
    reverse_group(checkpoints, tape, stretch.group, build2(builder, OP_ADD, first, ahead), state, gradients);
    *gradients = pass_to_next_trip(reversal, carried, *gradients);
    builder_leave(builder);
}

static void reverse_in_stretches(const Checkpoints *checkpoints, Tape *tape, uint32_t most, Stretch shape)
{
    Reversal *reversal = checkpoints->reversal;
    Builder *builder = reversal->builder;
    Module *module = reversal->module;
    uint32_t length = shape.length, stretches = (most + length - 1) / length;
    Value *trips = exact_trips(reversal), *size = constant_int(module, length), *one = constant_int(module, 1),
          *none = constant_int(module, 0);

    ForwardLoop forward = reopen_forward(reversal);
    Value *trip = number_trips(reversal, &forward, &trips);
    Values slots = carry_checkpoints(checkpoints, forward.loop, make_checkpoints(checkpoints, stretches));
    /* A division is slow unless it is a shift, so other lengths count their stretches. */
    Name name = intern(module->context, "stretch");
    Value *filled = length & (length - 1)
                        ? name_value(add_carried(module, forward.loop, none), intern(module->context, "filled"), true)
                        : NULL;
    Value *starts_stretch = filled ? build2(builder, OP_EQUAL, trip, build2(builder, OP_MUL, size, filled))
                                   : build2(builder, OP_EQUAL, build2(builder, OP_REM, trip, size), none);
    Inst *branch = build_inst(builder, OP_IF, VALUES(starts_stretch));
    builder_enter(builder, branch->regions[0]);
    Values changed =
        put_checkpoint(checkpoints, slots,
                       filled ? filled : name_value(build2(builder, OP_DIV, trip, size), name, false), forward.state);
    Value *more = filled ? build2(builder, OP_ADD, filled, one) : NULL;
    builder_leave(builder);
    if (filled)
        set_next(filled, add_if_result(module, branch, more, filled));
    slots = pass_to_next_trip(reversal, slots, merge_checkpoints(checkpoints, branch, changed, slots));
    close_forward(reversal, &forward, take_step_forward(checkpoints, forward.counter, forward.state, false));

    Value *last = build2(builder, OP_DIV, build2(builder, OP_ADD, trips, constant_int(module, length - 1)), size);
    last = build2(builder, OP_SUB, last, one);
    Inst *loop = open_loop(reversal, last, (Counter){OP_GREATER_EQUAL, -1}, none, "stretch");
    Value *stretch = loop->regions[0]->params.items[0];
    Values carried = carry(reversal, loop, gradient_values(reversal), reversal->tangents), gradients = carried;
    Value *first = name_value(build2(builder, OP_MUL, size, stretch), intern(module->context, "first"), false);
    reverse_stretch(checkpoints, tape, shape, first, trips, get_checkpoint(checkpoints, slots, stretch), &gradients);
    set_gradients(reversal, pass_to_next_trip(reversal, carried, gradients));
    builder_leave(builder);
    size_t bytes = stretches * checkpoints->bytes + stretch_bytes(tape, shape);
    explain(reversal, loop, bytes, true,
            "runs backward in stretches of %u trips, because a whole tape would take %zu bytes; stores %zu, and "
            "replays each trip %s",
            length, most * tape->bytes_per_trip, bytes - stretch_register_bytes(tape, shape),
            stretch_replays(shape) == 1 ? "once"
                                        : format_string(reversal->scratch, "%.1f times", stretch_replays(shape)));
    count_as_registers(reversal, loop, stretch_register_bytes(tape, shape));
}

/* Of an array in the loop's state whose length the host sets, if that bounds the trips; else NULL. A tape of that
 * length grows only as the array does, while each checkpoint would hold all of it. */
static Global *specialized_bound(const Reversal *reversal, const Tape *tape)
{
    const Inst *loop = reversal->loop;
    const Formula *end = formula_of(reversal->module, loop->operands.items[LOOP_END], NULL);
    while (end && end->kind == FORMULA_OPERATION && end->op == OP_CONVERT && !type_is_bool(end->operands[0]->type))
        end = end->operands[0];
    if (!end || !end->global || loop->counter.test != OP_LESS || range_of(loop->operands.items[LOOP_START]).low < 0)
        return NULL;
    FOR_EACH (i, tape->saved)
        if (type_is_specialized(tape->saved.items[i]->type) && !defined_by(tape->saved.items[i], OP_INSERT))
            return NULL;
    FOR_EACH (i, reversal->state)
        for (const Type *type = reversal->state.items[i]->type; type->kind == TYPE_ARRAY; type = type->element)
            if (type->length == end->global)
                return end->global;
    return NULL;
}

void reverse_with_storage(Reversal *reversal, size_t allowance, size_t utmost)
{
    refuse_lost_lockstep(reversal);
    Tape tape = plan_tape(reversal);
    if (!tape.bytes_per_trip) {
        reverse_with_tape(reversal, &tape, NULL, 0);
        return;
    }
    double most = fmin(most_trips(reversal->loop), most_halvings(reversal->loop));
    TripCost cost = measure_trip(reversal);
    Checkpoints checkpoints = plan_checkpoints(reversal);
    Chooser chooser = {&checkpoints, &tape, &cost, allowance, utmost};
    Stretch stretch = best_stretch(&chooser, most);
    if (most * (double)tape.bytes_per_trip <= (double)utmost) {
        if (prefers_whole_tape(&chooser, most, stretch)) {
            reverse_with_tape(reversal, &tape, &cost, (uint32_t)fmax(most, 1));
            return;
        }
    } else if ((tape.length = specialized_bound(reversal, &tape))) {
        reverse_with_tape(reversal, &tape, &cost, (uint32_t)fmax((double)tape.length->formula->usual, 1));
        return;
    }
    outline_steps(&checkpoints);
    tape.step = has_undo_log(&tape) ? NULL : checkpoints.step;
    Paging *paging = prefers_pages(&chooser, most, stretch) ? plan_paging(reversal) : NULL;
    if (stretch.length && !paging) {
        reverse_in_stretches(&checkpoints, &tape, (uint32_t)most, stretch);
        return;
    }
    Schedule schedule = paging ? plan_paged_schedule(&chooser, &tape, paging) : plan_schedule(&chooser, &tape, most);
    reverse_with_binomial_checkpoints(&schedule);
}
