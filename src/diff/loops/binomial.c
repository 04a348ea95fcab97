/* Binomial checkpoints (Griewank and Walther, Revolve, 2000): any number of trips, in a fixed number of slots.
 *
 * The slots are a stack. For each stretch of trips, from the last, the state on top is run forward to that stretch,
 * and leaves further checkpoints on the way. With a slot for each trip this is a plain tape. */
#include <math.h>

#include "analysis/range.h"
#include "diff/loops/choice.h"

static Value *named(const Module *module, Value *value, const char *name)
{
    return name_value(value, intern(module->context, name), true);
}

static Value *carry_named(Module *module, Inst *loop, Value *first, const char *name)
{
    Value *carried = named(module, add_carried(module, loop, first), name);
    named(module, carried_result(carried), name);
    return carried;
}

/* With c slots and r replays of each trip, C(c + r, c) trips can be reversed. The counts are floats, which cannot wrap.
 */
static Value *build_stride(Builder *builder, Value *trips, Value *spare)
{
    Module *module = builder->module;
    const Type *real = type_scalar(module->types, SCALAR_FLOAT);
    Value *one = constant_int(module, 1), *wanted = build_convert(builder, real, trips);
    Inst *loop = build_loop(builder, one, (Counter){OP_LOOP, 1}, one);
    loop->hints = rolled_hints();
    Value *replays = named(module, loop->regions[0]->params.items[0], "replays");
    Value *earlier = carry_named(module, loop, zero(module, real), "earlier");
    Value *before = carry_named(module, loop, zero(module, real), "before");
    Value *reach = carry_named(module, loop, constant(module, real, 1), "reach");
    builder_enter(builder, loop->regions[0]);
    Value *growth = build_convert(builder, real, build2(builder, OP_ADD, build2(builder, OP_ADD, spare, replays), one));
    Value *grown = build2(builder, OP_MUL, reach, growth);
    grown = named(module, build2(builder, OP_DIV, grown, build_convert(builder, real, replays)), "grown");
    set_next(earlier, before);
    set_next(before, reach);
    set_next(reach, grown);
    loop->regions[0]->yields.items[0] = build1(builder, OP_NOT, build2(builder, OP_GREATER_EQUAL, grown, wanted));
    builder_leave(builder);
    Value *stride =
        build2(builder, OP_SUB, wanted, build2(builder, OP_SUB, carried_result(reach), carried_result(before)));
    stride =
        build2(builder, OP_ADD, build2(builder, OP_MAX, stride, carried_result(earlier)), constant(module, real, 0.5));
    stride = named(module, build_convert(builder, trips->type, stride), "stride");
    return build2(builder, OP_MAX, build2(builder, OP_MIN, stride, build2(builder, OP_SUB, trips, one)), one);
}

/* From the parameters (trip, goal, stretch, free_slots). */
static Value *build_next_checkpoint(Builder *builder, const Helper *helper, Value **x)
{
    (void)helper;
    Module *module = builder->module;
    Inst *branch = build_inst(builder, OP_IF, VALUES(build2(builder, OP_LESS_EQUAL, x[3], constant_int(module, 0))));
    branch->branching = BRANCH_THEN_LEAVES;
    builder_enter(builder, branch->regions[1]);
    Value *left = build2(builder, OP_DIV, build2(builder, OP_SUB, x[1], x[0]), x[2]);
    left = named(module, build2(builder, OP_ADD, left, constant_int(module, 1)), "stretches");
    Value *stop = build2(builder, OP_ADD, x[0], build2(builder, OP_MUL, x[2], build_stride(builder, left, x[3])));
    builder_leave(builder);
    return add_if_result(module, branch, constant_int(module, -1), stop);
}

static const Helper NEXT_CHECKPOINT = {
    "next_checkpoint", "trip goal stretch free_slots",
    "Where to leave the next checkpoint on the way to `goal`, for the fewest replays in all; -1 for nowhere.",
    .build = build_next_checkpoint};

typedef struct Stack {
    Values slots;
    Value *trips; /* the number of the trip that each slot starts */
    Value *top;
} Stack;

static Stack carry_stack(const Checkpoints *checkpoints, Inst *loop, Stack first)
{
    Module *module = checkpoints->reversal->module;
    Values slots = carry_checkpoints(checkpoints, loop, first.slots);
    Value *trips = carry_named(module, loop, first.trips, "checkpoint_trip");
    return (Stack){slots, trips, carry_named(module, loop, first.top, "top")};
}

static Stack pass_stack(const Checkpoints *checkpoints, Stack carried, Stack next)
{
    set_next(carried.trips, next.trips);
    set_next(carried.top, next.top);
    return (Stack){pass_to_next_trip(checkpoints->reversal, carried.slots, next.slots), carried_result(carried.trips),
                   carried_result(carried.top)};
}

/* Appends results to an IF whose other side changes nothing. */
static Stack stack_after_if(const Checkpoints *checkpoints, Inst *branch, Stack changed, Stack old)
{
    Module *module = checkpoints->reversal->module;
    changed.slots = merge_checkpoints(checkpoints, branch, changed.slots, old.slots);
    changed.trips = add_if_result(module, branch, changed.trips, old.trips);
    changed.top = add_if_result(module, branch, changed.top, old.top);
    return changed;
}

/* The trip at which to leave the next checkpoint, on the way from `from` to `goal`; -1 for none. */
static Value *next_stop(const Schedule *schedule, Value *top, Value *from, Value *goal)
{
    const Reversal *reversal = schedule->checkpoints->reversal;
    Builder *builder = reversal->builder;
    Module *module = reversal->module;
    Value *stretch = constant_int(module, schedule->stretch.length);
    Value *spare = build2(builder, OP_SUB, constant_int(module, (goal ? schedule->slots : schedule->filled) - 1), top);
    if (goal)
        return named(module, build_helper_call(builder, &NEXT_CHECKPOINT, VALUES(from, goal, stretch, spare)), "stop");
    Value *stop = build2(builder, OP_ADD, from, stretch),
          *has_room = build2(builder, OP_GREATER, spare, constant_int(module, 0));
    return named(module, build3(builder, OP_SELECT, has_room, stop, constant_int(module, -1)), "stop");
}

/* Inside `loop`, which starts at trip `from` and at the top slot: leaves checkpoints on the way to `goal`, or at even
 * distances where that is NULL. Gives the stack after the loop. */
static Stack leave_checkpoints(const Schedule *schedule, Inst *loop, Stack first, Value *from, Value *trip, Value *goal,
                               Values state)
{
    const Checkpoints *checkpoints = schedule->checkpoints;
    Builder *builder = checkpoints->reversal->builder;
    Module *module = builder->module;
    Value *stop = carry_named(module, loop, from, "stop");
    Stack carried = carry_stack(checkpoints, loop, first), pushed = carried;
    Inst *branch = build_inst(builder, OP_IF, VALUES(build2(builder, OP_EQUAL, trip, stop)));
    builder_enter(builder, branch->regions[0]);
    Value *is_new = build_convert(builder, trip->type, build2(builder, OP_GREATER, trip, from));
    pushed.top = named(module, build2(builder, OP_ADD, pushed.top, is_new), "top");
    pushed.slots = put_checkpoint(checkpoints, pushed.slots, pushed.top, state);
    pushed.trips = put_slot(checkpoints->reversal, pushed.trips, pushed.top, trip);
    Value *next = next_stop(schedule, pushed.top, trip, goal);
    builder_leave(builder);
    set_next(stop, add_if_result(module, branch, next, stop));
    return pass_stack(checkpoints, carried, stack_after_if(checkpoints, branch, pushed, carried));
}

/* The first trip of the last stretch; below 0 if there are no trips. */
static Value *last_stretch(const Schedule *schedule, Value *trips)
{
    Builder *builder = schedule->checkpoints->reversal->builder;
    Value *length = constant_int(builder->module, schedule->stretch.length);
    Value *count =
        build2(builder, OP_DIV,
               build2(builder, OP_ADD, trips, constant_int(builder->module, schedule->stretch.length - 1)), length);
    return build2(builder, OP_MUL, build2(builder, OP_SUB, count, constant_int(builder->module, 1)), length);
}

/* The forward sweep leaves the first checkpoints. Gives the number of trips. */
static Value *sweep_with_checkpoints(const Schedule *schedule, Stack *stack)
{
    Reversal *reversal = schedule->checkpoints->reversal;
    Value *none = constant_int(reversal->module, 0);
    ForwardLoop forward = reopen_forward(reversal);
    Builder inside = *reversal->builder;
    *reversal->builder = builder_at(reversal->module, forward.loop->parent, forward.loop);
    Value *trips = exact_trips(reversal), *goal = trips && !schedule->paging ? last_stretch(schedule, trips) : NULL;
    *reversal->builder = inside;
    Value *trip = number_trips(reversal, &forward, &trips);
    Stack empty = {make_checkpoints(schedule->checkpoints, schedule->slots),
                   make_slots(reversal, none, schedule->slots), none};
    *stack = leave_checkpoints(schedule, forward.loop, empty, none, trip, goal, forward.state);
    if (schedule->paging)
        write_trip(schedule->paging, &forward, trip, schedule->filled);
    close_forward(reversal, &forward, take_step_forward(schedule->checkpoints, forward.counter, forward.state, false));
    return trips;
}

/* Runs from the top checkpoint to the start of trip `goal`, and gives the state there. */
static Values replay(const Schedule *schedule, Stack *stack, Value *goal)
{
    Reversal *reversal = schedule->checkpoints->reversal;
    Builder *builder = reversal->builder;
    Value *from = named(reversal->module, get_slot(reversal, stack->trips, stack->top, goal), "from");
    Values state = get_checkpoint(schedule->checkpoints, stack->slots, stack->top);
    Inst *loop = open_loop(reversal, from, (Counter){OP_LESS, 1}, goal, "replayed");
    loop->hints = rolled_hints();
    Value *trip = loop->regions[0]->params.items[0];
    state = carry(reversal, loop, state, reversal->state);
    *stack = leave_checkpoints(schedule, loop, *stack, from, trip, goal, state);
    Values yields = take_step_forward(schedule->checkpoints, counter_at(reversal, trip), state, true);
    builder_leave(builder);
    Value *is_spent = build_convert(builder, goal->type, build2(builder, OP_EQUAL, from, goal));
    stack->top = named(reversal->module, build2(builder, OP_SUB, stack->top, is_spent), "top");
    return pass_to_next_trip(reversal, state, state_after(reversal, yields));
}

/* Results of an IF, for the state that the gradients need. */
static Values state_after_if(const Reversal *reversal, Inst *branch, Values then, Values otherwise)
{
    Values merged = values_copy(reversal->scratch, then);
    FOR_EACH (i, merged)
        if (reversal->needed[i])
            merged.items[i] = name_value(add_if_result(reversal->module, branch, then.items[i], otherwise.items[i]),
                                         reversal->state.items[i]->name, true);
    return merged;
}

/* The state at the start of `trip`: from the buffer if that has it, and else by a replay. */
static Values recall_or_replay(const Schedule *schedule, Stack *stack, Inst *loop, Value *trip)
{
    const Checkpoints *checkpoints = schedule->checkpoints;
    const Reversal *reversal = checkpoints->reversal;
    Values read = {0};
    Inst *is_taped = read_trip(schedule->paging, loop, trip, &read), *rare = is_taped->parent->owner;
    Stack after = *stack;
    Values replayed = replay(schedule, &after, trip);
    builder_leave(reversal->builder);
    builder_leave(reversal->builder);
    /* Once the sweep has come to the buffer, the checkpoints that were left for later trips are spent. */
    Stack unwound = {stack->slots, stack->trips, constant_int(reversal->module, schedule->filled - 1)};
    *stack = stack_after_if(checkpoints, rare, stack_after_if(checkpoints, is_taped, unwound, after), *stack);
    return state_after_if(reversal, rare, state_after_if(reversal, is_taped, read, replayed), read);
}

/* How often each of that many trips is run again after the forward sweep, on average. */
static double replays_per_trip(const Schedule *schedule, double trips, bool is_exact)
{
    double stretches = ceil(trips / schedule->stretch.length), slots = schedule->slots, reach = 1, replays = 0;
    double left = is_exact ? stretches : fmax(stretches - schedule->filled + 1, 1);
    if (!is_exact)
        slots -= schedule->filled - 1;
    while (reach < left) {
        replays++;
        reach *= (slots + replays) / replays;
    }
    double steps = replays * left - reach * replays / (slots + 1) - (is_exact ? left - 1 : 0);
    return steps / stretches + stretch_replays(schedule->stretch);
}

void reverse_with_binomial_checkpoints(const Schedule *schedule)
{
    enum { TYPICAL_TRIPS = 1000 };
    const Checkpoints *checkpoints = schedule->checkpoints;
    Reversal *reversal = checkpoints->reversal;
    Builder *builder = reversal->builder;
    Stack stack;
    Value *trips = sweep_with_checkpoints(schedule, &stack);
    Counter down = {OP_GREATER_EQUAL, -(int32_t)schedule->stretch.length};
    Inst *loop = open_loop(reversal, last_stretch(schedule, trips), down, constant_int(reversal->module, 0),
                           schedule->stretch.length > 1 ? "first" : "trip");
    Value *first = loop->regions[0]->params.items[0];
    Stack carried = stack = carry_stack(checkpoints, loop, stack);
    Values before = carry(reversal, loop, gradient_values(reversal), reversal->tangents), gradients = before;
    Values state = schedule->paging ? recall_or_replay(schedule, &stack, loop, first) : replay(schedule, &stack, first);
    pass_stack(checkpoints, carried, stack);
    if (schedule->stretch.length > 1)
        reverse_stretch(checkpoints, schedule->tape, schedule->stretch, first, trips, state, &gradients);
    else
        gradients = gradients_after(reversal, run_trip(reversal, counter_at(reversal, first), state, gradients));
    set_gradients(reversal, pass_to_next_trip(reversal, before, gradients));
    builder_leave(builder);

    const LoopHints *hints = reversal->loop->hints;
    uint32_t expected = hints && hints->max_iters ? hints->max_iters : TYPICAL_TRIPS;
    uint32_t example = (uint32_t)fmin(expected, fmin(most_trips(reversal->loop), most_halvings(reversal->loop)));
    if (trips->kind == VALUE_CONSTANT)
        example = (uint32_t)trips->number.integer;
    size_t bytes =
        schedule->slots * (checkpoints->bytes + sizeof(int32_t)) + stretch_bytes(schedule->tape, schedule->stretch);
    if (schedule->paging) {
        explain_paging(schedule->paging, loop, schedule->slots, bytes);
        return;
    }
    explain(reversal, loop, bytes, true,
            "runs backward from %u binomial checkpoints, because %s; stores %zu bytes, and %s each of %u trips "
            "%.1f times",
            schedule->slots, schedule->is_bounded ? "a tape would not fit" : "its trips have no proven bound",
            bytes - stretch_register_bytes(schedule->tape, schedule->stretch),
            trips->kind == VALUE_CONSTANT ? "replays" : "would replay", example,
            replays_per_trip(schedule, example, exact_trips(reversal)));
    count_as_registers(reversal, loop, stretch_register_bytes(schedule->tape, schedule->stretch));
}
