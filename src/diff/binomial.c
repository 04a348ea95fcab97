/* Binomial checkpoints (Griewank and Walther, Revolve, 2000): any number of trips, in a fixed number of slots.
 *
 * The slots are a stack. For each trip, from the last, the state on top is run forward to that trip, and leaves further
 * checkpoints on the way. With a slot for each trip this is a plain tape. */
#include "diff/checkpoints.h"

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
    Value *all = build2(builder, OP_SUB, trips, one);
    stride = build3(builder, OP_CLAMP, stride, one, all);
    return build3(builder, OP_SELECT, build2(builder, OP_EQUAL, spare, constant_int(module, 0)), all, stride);
}

static Function *stride_function(Differ *differ)
{
    Module *module = differ->module;
    Name name = intern(module->context, "checkpoint_stride");
    Function *function = map_get(&differ->memo, name);
    if (function)
        return function;
    const Type *integer = type_scalar(module->types, SCALAR_INT);
    function = function_create(module, name, integer);
    function->generated = function->is_derived = true;
    function->comment = "How many of `trips` to run before the next checkpoint, for the fewest replays in all.";
    PUSH(module->arena, function->params,
         (Param){.name = intern(module->context, "trips"), .type = integer, .direction = DIRECTION_IN});
    PUSH(module->arena, function->params,
         (Param){.name = intern(module->context, "free_slots"), .type = integer, .direction = DIRECTION_IN});
    Builder builder = builder_for(module, function);
    Value *stride = build_stride(&builder, function->body->params.items[0], function->body->params.items[1]);
    PUSH(module->arena, function->body->yields, stride);
    finish_function(differ, function, "building");
    map_put(&differ->memo, name, function);
    return function;
}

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

static Stack put(const Checkpoints *checkpoints, Stack stack, Value *trip, Values state)
{
    stack.slots = put_checkpoint(checkpoints, stack.slots, stack.top, state);
    stack.trips = put_slot(checkpoints->reversal, stack.trips, stack.top, trip);
    return stack;
}

/* The trip at which to leave the next checkpoint, on the way from `from` to `goal`. */
static Value *next_stop(const Reversal *reversal, uint32_t count, Value *top, Value *from, Value *goal)
{
    Builder *builder = reversal->builder;
    Value *left = build2(builder, OP_ADD, build2(builder, OP_SUB, goal, from), constant_int(reversal->module, 1));
    Value *spare = build2(builder, OP_SUB, constant_int(reversal->module, count - 1), top);
    Value *stride = build_call(builder, stride_function(reversal->transposer->differ), VALUES(left, spare)).items[0];
    return named(reversal->module, build2(builder, OP_ADD, from, stride), "stop");
}

/* Runs from the top checkpoint to the start of trip `goal`, and gives the state there. */
static Values replay(const Checkpoints *checkpoints, uint32_t count, Stack *stack, Value *from, Value *goal)
{
    Reversal *reversal = checkpoints->reversal;
    Builder *builder = reversal->builder;
    Module *module = reversal->module;
    Values state = get_checkpoint(checkpoints, stack->slots, stack->top);
    Inst *loop = open_loop(reversal, from, (Counter){OP_LESS, 1}, goal, "replayed");
    loop->hints = rolled_hints();
    Value *trip = loop->regions[0]->params.items[0], *stop = carry_named(module, loop, from, "stop");
    Stack carried = carry_stack(checkpoints, loop, *stack), pushed = carried;
    state = carry(reversal, loop, state, reversal->state);

    /* The first stop is the top checkpoint itself, which is put again where it is. */
    Inst *branch = build_inst(builder, OP_IF, VALUES(build2(builder, OP_EQUAL, trip, stop)));
    builder_enter(builder, branch->regions[0]);
    Value *is_new = build_convert(builder, trip->type, build2(builder, OP_GREATER, trip, from));
    pushed.top = named(module, build2(builder, OP_ADD, pushed.top, is_new), "top");
    pushed = put(checkpoints, pushed, trip, state);
    Value *next = next_stop(reversal, count, pushed.top, trip, goal);
    builder_leave(builder);
    *stack = pass_stack(checkpoints, carried, stack_after_if(checkpoints, branch, pushed, carried));
    set_next(stop, add_if_result(module, branch, next, stop));

    Values yields = record_trip(&(Tape){.reversal = reversal}, loop, 0, trip, counter_at(reversal, trip), state);
    builder_leave(builder);
    return pass_to_next_trip(reversal, state, state_after(reversal, yields));
}

/* How often each of that many trips is run again, on average. */
static double replays_per_trip(double slots, double trips)
{
    double reach = 1, replays = 0;
    while (reach < trips) {
        replays++;
        reach *= (slots + replays) / replays;
    }
    return replays - reach * replays / (slots + 1) / trips;
}

void reverse_with_binomial_checkpoints(const Checkpoints *checkpoints, uint32_t count)
{
    enum { TYPICAL_TRIPS = 1000 };
    Reversal *reversal = checkpoints->reversal;
    Builder *builder = reversal->builder;
    Module *module = reversal->module;
    Value *trips = exact_trips(reversal), *none = constant_int(module, 0), *one = constant_int(module, 1);
    Values firsts = {0};
    FOR_EACH (i, reversal->state)
        PUSH(module->arena, firsts, primal_of(reversal->transposer, carried_first(reversal->state.items[i])));
    ForwardLoop forward = reopen_forward(reversal);
    Value *counted = number_trips(reversal, &forward, &trips);
    close_forward(reversal, &forward,
                  record_trip(&(Tape){.reversal = reversal}, forward.loop, 0, counted, forward.counter, forward.state));

    Stack stack =
        put(checkpoints, (Stack){make_checkpoints(checkpoints, count), make_slots(reversal, none, count), none}, none,
            firsts);
    Inst *loop =
        open_loop(reversal, build2(builder, OP_SUB, trips, one), (Counter){OP_GREATER_EQUAL, -1}, none, "trip");
    Value *trip = loop->regions[0]->params.items[0];
    Stack carried = stack = carry_stack(checkpoints, loop, stack);
    Values gradients = carry(reversal, loop, gradient_values(reversal), reversal->tangents);
    Value *from = named(module, get_slot(reversal, stack.trips, stack.top, none), "from");
    Values state = replay(checkpoints, count, &stack, from, trip);
    Value *is_spent = build_convert(builder, one->type, build2(builder, OP_EQUAL, from, trip));
    stack.top = named(module, build2(builder, OP_SUB, stack.top, is_spent), "top");
    pass_stack(checkpoints, carried, stack);
    Values yields = run_trip(reversal, counter_at(reversal, trip), state, gradients);
    set_gradients(reversal, pass_to_next_trip(reversal, gradients, gradients_after(reversal, yields)));
    builder_leave(builder);

    const LoopHints *hints = reversal->loop->hints;
    uint32_t example = trips->kind == VALUE_CONSTANT ? (uint32_t)trips->number.integer
                       : hints && hints->max_iters   ? hints->max_iters
                                                     : TYPICAL_TRIPS;
    size_t bytes = count * (checkpoints->bytes + sizeof(int32_t));
    explain(reversal, loop, bytes, true,
            "runs backward from %u binomial checkpoints, which serve any number of trips; stores %zu bytes, and "
            "replays each of %u trips %.1f times",
            count, bytes, example, replays_per_trip(count, example));
}
