/* Chooses among the rungs that run backward: with no state, with a tape, with a tape for each stretch between
 * checkpoints, and with binomial checkpoints. */
#include <math.h>

#include "analysis/live.h"
#include "analysis/range.h"
#include "diff/loops/checkpoints.h"
#include "ir/formula.h"

enum { FEWEST_CHECKPOINTS = 3, SPARE_CHECKPOINTS = 6, MOST_CHECKPOINTS = 64, LONGEST_STRETCH = 4096 };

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

static void reverse_with_tape(Reversal *reversal, Tape *tape, uint32_t length)
{
    Value *trips = exact_trips(reversal);
    ForwardLoop forward = reopen_forward(reversal);
    Value *index = number_trips(reversal, &forward, &trips);
    close_forward(reversal, &forward, record_trip(tape, forward.loop, length, index, forward.counter, forward.state));
    Values gradients = gradient_values(reversal), last = {forward.loop->results.items, reversal->state.count, 0};
    Inst *loop = play_back(tape, NULL, trips, last, &gradients);
    set_gradients(reversal, gradients);
    size_t bytes = length * tape->bytes_per_trip;
    if (!bytes)
        explain(reversal, loop, 0, false, "runs backward, because its gradients need no carried value; stores nothing");
    else
        explain(reversal, loop, bytes, false, "runs backward from %s of at most %s trips; stores %zu bytes%s",
                has_undo_log(tape) ? "an undo log" : "a tape",
                tape->length ? tape->length->name : format_string(reversal->scratch, "%u", length), bytes,
                tape->length ? " by default" : "");
}

static const LoopHints UNROLLED = {.unrolling = UNROLL_ALWAYS};

/* A short stretch of a small trip is unrolled, so that its tape has constant indices and stays in registers. */
static bool fits_registers(const Tape *tape, uint32_t length)
{
    enum { MOST_BYTES = 256, MOST_OPERATIONS = 1600 };
    size_t operations = 0;
    FOR_NESTED (inst, tape->reversal->trip) {
        if (inst->op == OP_LOOP || (inst->op == OP_CALL && !helper_of(inst)) || inst->op == OP_INSERT)
            return false;
        operations++;
    }
    return length * tape->bytes_per_trip <= MOST_BYTES && length * operations <= MOST_OPERATIONS;
}

void reverse_stretch(const Checkpoints *checkpoints, Tape *tape, uint32_t length, Value *first, Value *trips,
                     Values state, Values *gradients)
{
    Reversal *reversal = checkpoints->reversal;
    Value *count = constant_int(reversal->module, length);
    if (trips->kind != VALUE_CONSTANT || trips->number.integer % length)
        count = build2(reversal->builder, OP_MIN, build2(reversal->builder, OP_SUB, trips, first), count);
    name_value(count, intern(reversal->module->context, "count"), false);
    Inst *loop = open_loop(reversal, constant_int(reversal->module, 0), (Counter){OP_LESS, 1}, count, "trip");
    Value *index = loop->regions[0]->params.items[0];
    state = carry(reversal, loop, state, reversal->state);
    Value *counter = counter_at(reversal, build2(reversal->builder, OP_ADD, first, index));
    Values yields = record_trip(tape, loop, length, index, counter, state);
    builder_leave(reversal->builder);
    Values last = pass_to_next_trip(reversal, state, state_after(reversal, yields));
    Inst *back = play_back(tape, first, count, last, gradients);
    loop->hints = back->hints =
        count->kind == VALUE_CONSTANT && fits_registers(tape, length) ? &UNROLLED : rolled_hints();
}

static void reverse_in_stretches(const Checkpoints *checkpoints, Tape *tape, uint32_t most, uint32_t length)
{
    Reversal *reversal = checkpoints->reversal;
    Builder *builder = reversal->builder;
    Module *module = reversal->module;
    uint32_t stretches = (most + length - 1) / length;
    Value *trips = exact_trips(reversal), *size = constant_int(module, length), *one = constant_int(module, 1);

    ForwardLoop forward = reopen_forward(reversal);
    Value *trip = number_trips(reversal, &forward, &trips);
    Values slots = carry_checkpoints(checkpoints, forward.loop, make_checkpoints(checkpoints, stretches));
    Value *starts_stretch = build2(builder, OP_EQUAL, build2(builder, OP_REM, trip, size), constant_int(module, 0));
    Inst *branch = build_inst(builder, OP_IF, VALUES(starts_stretch));
    builder_enter(builder, branch->regions[0]);
    Values changed = put_checkpoint(
        checkpoints, slots, name_value(build2(builder, OP_DIV, trip, size), intern(module->context, "stretch"), false),
        forward.state);
    builder_leave(builder);
    slots = pass_to_next_trip(reversal, slots, merge_checkpoints(checkpoints, branch, changed, slots));
    close_forward(reversal, &forward, take_step_forward(checkpoints, forward.counter, forward.state, false));

    Value *last = build2(builder, OP_DIV, build2(builder, OP_ADD, trips, constant_int(module, length - 1)), size);
    last = build2(builder, OP_SUB, last, one);
    Inst *loop = open_loop(reversal, last, (Counter){OP_GREATER_EQUAL, -1}, constant_int(module, 0), "stretch");
    Value *stretch = loop->regions[0]->params.items[0];
    Values carried = carry(reversal, loop, gradient_values(reversal), reversal->tangents), gradients = carried;
    Value *first = name_value(build2(builder, OP_MUL, size, stretch), intern(module->context, "first"), false);
    reverse_stretch(checkpoints, tape, length, first, trips, get_checkpoint(checkpoints, slots, stretch), &gradients);
    set_gradients(reversal, pass_to_next_trip(reversal, carried, gradients));
    builder_leave(builder);
    size_t bytes = stretches * checkpoints->bytes + length * tape->bytes_per_trip;
    explain(reversal, loop, bytes, true,
            "runs backward in stretches of %u trips, because a whole tape would take %zu bytes; stores %zu, and "
            "replays each trip once",
            length, most * tape->bytes_per_trip, bytes);
}

/* The length of stretch that takes least memory outside registers, or 0 where none fits. One that divides the trips
 * needs no remainder. */
static uint32_t best_stretch(const Checkpoints *checkpoints, const Tape *tape, double most, size_t allowance)
{
    const Value *trips = exact_trips(checkpoints->reversal);
    bool is_exact = trips && trips->kind == VALUE_CONSTANT;
    uint32_t best = 0;
    double least = INFINITY;
    for (uint32_t length = 2; length < most && length <= LONGEST_STRETCH && length * tape->bytes_per_trip <= allowance;
         length++) {
        double bytes = ceil(most / length) * (double)checkpoints->bytes + (double)length * (double)tape->bytes_per_trip;
        double cost = fmod(most, length) == 0 ? bytes : bytes * 1.1;
        if (fmod(most, length) == 0 && is_exact && fits_registers(tape, length))
            cost /= 2;
        if (bytes <= (double)allowance && cost < least) {
            least = cost;
            best = length;
        }
    }
    return best;
}

/* Within [MaxIters] it costs what a tape or stretches would. Spare slots keep a longer run from taking quadratic time.
 */
static Schedule plan_schedule(const Checkpoints *checkpoints, Tape *tape, double most, size_t allowance)
{
    const LoopHints *hints = checkpoints->reversal->loop->hints;
    Checkpoints numbered = *checkpoints;
    numbered.bytes += sizeof(int32_t);
    size_t spare = SPARE_CHECKPOINTS * numbered.bytes, rest = allowance > spare ? allowance - spare : 0;
    double expected = hints && hints->max_iters ? fmin(hints->max_iters, most) : INFINITY;
    uint32_t stretch =
        expected * (double)numbered.bytes <= (double)rest ? 1 : best_stretch(&numbered, tape, expected, rest);
    bool is_bounded = most < INT32_MAX / 2;
    if (stretch) {
        uint32_t filled = (uint32_t)ceil(expected / stretch);
        return (Schedule){checkpoints, tape, stretch, filled + SPARE_CHECKPOINTS, filled, is_bounded};
    }
    size_t fitting = allowance / numbered.bytes;
    uint32_t slots = (uint32_t)fmax(fmin(fmin((double)fitting, MOST_CHECKPOINTS), most), FEWEST_CHECKPOINTS);
    return (Schedule){checkpoints, tape, 1, slots, slots / 2, is_bounded};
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

void reverse_with_storage(Reversal *reversal, size_t allowance)
{
    Tape tape = plan_tape(reversal);
    double most = fmin(most_trips(reversal->loop), most_halvings(reversal->loop));
    if (!tape.bytes_per_trip || most * (double)tape.bytes_per_trip <= (double)allowance) {
        reverse_with_tape(reversal, &tape, tape.bytes_per_trip ? (uint32_t)fmax(most, 1) : 0);
        return;
    }
    tape.length = specialized_bound(reversal, &tape);
    if (tape.length) {
        reverse_with_tape(reversal, &tape, (uint32_t)fmax((double)tape.length->formula->usual, 1));
        return;
    }
    Checkpoints checkpoints = plan_checkpoints(reversal);
    outline_steps(&checkpoints);
    tape.step = has_undo_log(&tape) ? NULL : checkpoints.step;
    uint32_t length = best_stretch(&checkpoints, &tape, most, allowance);
    if (length) {
        reverse_in_stretches(&checkpoints, &tape, (uint32_t)most, length);
        return;
    }
    Schedule schedule = plan_schedule(&checkpoints, &tape, most, allowance);
    reverse_with_binomial_checkpoints(&schedule);
}
