/* The ladder. One trip is transposed first, by itself; what that needs and what it passes on choose the rung. */
#include "diff/loops/loops.h"

#include <math.h>

#include "analysis/live.h"
#include "analysis/range.h"
#include "ir/built_in_call.h"

Values trip_arguments(const Reversal *reversal, Value *counter, Values state, Values gradients)
{
    Values arguments = {0};
    PUSH(reversal->scratch, arguments, counter);
    FOR_EACH (i, reversal->state) {
        Value *value = state.count ? state.items[i] : NULL;
        PUSH(reversal->scratch, arguments, value ? value : undefined(reversal->module, reversal->state.items[i]->type));
    }
    FOR_EACH (i, gradients)
        PUSH(reversal->scratch, arguments, gradients.items[i]);
    return arguments;
}

Values run_trip(const Reversal *reversal, Value *counter, Values state, Values gradients)
{
    Values arguments = trip_arguments(reversal, counter, state, gradients);
    return reversal->backward_step ? call_step(reversal, reversal->backward_step, arguments)
                                   : inline_region(reversal->builder, reversal->trip, arguments);
}

Values state_after(const Reversal *reversal, Values yields)
{
    return (Values){yields.items + 1, reversal->state.count, 0};
}

Values gradients_after(const Reversal *reversal, Values yields)
{
    return values_from(yields, 1 + reversal->state.count);
}

bool is_sum(const Reversal *reversal, size_t tangent)
{
    size_t at = 1 + reversal->state.count + tangent;
    return reversal->trip->params.items[at] == reversal->trip->yields.items[at];
}

bool may_need_other_threads(const Inst *inst, const void *unused)
{
    (void)unused;
    const Function *callee = inst->op == OP_CALL ? inst->callee : NULL;
    if (!callee || callee->body || callee->page_use || callee->access.loads_from_group)
        return false;
    /* Some functions get their bodies, and their barriers, only after differentiation. */
    if (!callee->built_in)
        return true;
    BuiltInRule rule = built_in_rule(inst);
    return callee->uses_wave || synchronizes(inst) || rule == RULE_DERIVATIVE ||
           (rule == RULE_SAMPLE && callee->effects);
}

bool prefers_storage(const Reversal *reversal)
{
    return reversal->transposer->linear->source->rules.preference == PREFER_CHECKPOINT;
}

static Mask assumed_mask(const Reversal *reversal, size_t tangent)
{
    Mask given = reversal->gradients.items[tangent].mask;
    Mask seen = (Mask)table_number(&reversal->transposer->masks, reversal->tangents.items[tangent]->serial);
    return stronger_mask(given == MASK_ABSENT ? MASK_SKIPPED : given, seen);
}

/* False if a carried gradient turns out to be masked more than was assumed. */
static bool try_trip(Reversal *reversal)
{
    Transposer *transposer = reversal->transposer;
    Module *module = reversal->module;
    const Region *body = reversal->loop->regions[0];
    Region *trip = reversal->trip = region_create(module, reversal->scratch);
    Cloner *cloner = &transposer->primal.cloner;
    builder_enter(reversal->builder, trip);
    transposer->adjoints = adjoints_for(reversal->builder, &transposer->scattered);
    bind_value(cloner, body->params.items[0], add_param(module, trip, body->params.items[0]->type));
    FOR_EACH (i, reversal->state)
        bind_value(cloner, reversal->state.items[i], add_param(module, trip, reversal->state.items[i]->type));
    sweep_forward(transposer, body);
    FOR_EACH (i, reversal->tangents) {
        const Value *tangent = reversal->tangents.items[i];
        name_value(add_param(module, trip, tangent->type), tangent->name, true);
    }
    Values gradients = gradients_after(reversal, trip->params);
    for (size_t i = reversal->tangents.count; i--;) {
        Value *tangent = reversal->tangents.items[i];
        bool is_carried = i < reversal->carried;
        seed_gradient(
            transposer, is_carried ? carried_next(tangent) : tangent,
            (Term){.value = gradients.items[i], .mask = is_carried ? assumed_mask(reversal, i) : MASK_ABSENT});
    }
    sweep_backward(transposer, body, (Steps){0});
    trip->yields = copied_yields(reversal);
    bool holds = true;
    FOR_EACH (i, reversal->tangents) {
        Term sum =
            (i < reversal->carried ? take_filled : take_whole)(&transposer->adjoints, reversal->tangents.items[i]);
        PUSH(trip->arena, trip->yields, sum.value);
        reversal->masks[i] = sum.mask;
        reversal->empty[i] = sum.empty;
        if (i >= reversal->carried)
            continue;
        reversal->masks[i] =
            stronger_mask(sum.mask == MASK_ABSENT ? MASK_SKIPPED : sum.mask, assumed_mask(reversal, i));
        holds = holds && reversal->masks[i] == assumed_mask(reversal, i);
        table_put_number(&transposer->masks, reversal->tangents.items[i]->serial, reversal->masks[i]);
    }
    check_nothing_is_left(transposer);
    return holds;
}

static void transpose_trip(Reversal *reversal)
{
    Transposer *transposer = reversal->transposer;
    Builder outside = *reversal->builder;
    Adjoints adjoints = transposer->adjoints;
    size_t stored = transposer->stored_bytes;
    double unrolled = transposer->unrolled_floats;
    transposer->loop_depth++;
    reversal->builder->scratch = reversal->scratch;
    do {
        transposer->stored_bytes = stored;
        transposer->unrolled_floats = 0;
        reversal->builder->shared = NULL;
    } while (!try_trip(reversal));
    transposer->loop_depth--;
    transposer->unrolled_floats = unrolled;
    transposer->adjoints = adjoints;
    *reversal->builder = outside;

    Liveness liveness = liveness_in(reversal->scratch, reversal->trip);
    mark_live(&liveness, gradients_after(reversal, reversal->trip->yields));
    mark_effects(&liveness, EFFECT_WRITES);
    FOR_EACH (i, reversal->state)
        reversal->needed[i] = is_live(&liveness, reversal->trip->params.items[i + 1]);
}

static void run_forward_again(Reversal *reversal)
{
    ForwardLoop forward = repeat_forward(reversal);
    Values gradients = carry(reversal, forward.loop, gradient_values(reversal), reversal->tangents);
    Values yields = run_trip(reversal, forward.counter, forward.state, gradients);
    set_gradients(reversal, pass_to_next_trip(reversal, gradients, gradients_after(reversal, yields)));
    close_forward(reversal, &forward, yields);
    explain(reversal, forward.loop, 0, false, "runs forward again, because it only sums; stores nothing");
}

static size_t budget_left(const Transposer *transposer)
{
    size_t budget = transposer->differ->options->budget;
    return budget > transposer->stored_bytes ? budget - transposer->stored_bytes : 0;
}

/* Whether each value that it carries is an array that it only writes to. */
static bool only_fills_arrays(const Inst *loop)
{
    const Region *body = loop->regions[0];
    for (size_t i = 1; i < body->params.count; i++)
        if (!defined_by(carried_next(body->params.items[i]), OP_INSERT))
            return false;
    FOR_NESTED (inst, body)
        if (inst->op == OP_EXTRACT && is_defined_in(inst->operands.items[0], body) &&
            type_contains(inst->operands.items[0]->type, TYPE_ARRAY))
            return false;
    return true;
}

/* Whether no other loop is still to take memory, and no array of the function is too large for registers. */
static bool is_last_to_store(const Reversal *reversal)
{
    const Transposer *transposer = reversal->transposer;
    const Linear *linear = transposer->linear;
    if (!linear->is_requested || transposer->loop_depth || linear->source->rules.preference == PREFER_RECOMPUTE)
        return false;
    bool is_earlier = true;
    FOR_NESTED (inst, linear->function->body) {
        is_earlier = is_earlier && inst != reversal->loop;
        const Linear *callee = inst->op == OP_CALL ? map_get(&transposer->differ->linears, inst->callee) : NULL;
        bool may_store = inst->op == OP_LOOP ? !only_fills_arrays(inst) : callee && callee->has_loops;
        if ((is_earlier && is_linear(linear, inst) && may_store) ||
            (inst->op == OP_INSERT && type_bytes(inst->results.items[0]->type) > LARGEST_ARRAY_IN_REGISTERS))
            return false;
    }
    return true;
}

static size_t allowance(const Reversal *reversal)
{
    const Transposer *transposer = reversal->transposer;
    size_t left = budget_left(transposer);
    /* The rest is for the loops around and before this one, and for the function's own arrays. */
    size_t share = transposer->loop_depth ? left / 4 : left / 4 * 3;
    return transposer->linear->source->rules.preference == PREFER_RECOMPUTE ? share / 8 : share;
}

static bool may_write_in_order(const Function *function)
{
    return !function->access.is_unordered && (!function->summarized || (function->effects & EFFECT_WRITES));
}

static bool writes_in_order(const Inst *inst, const void *unused)
{
    (void)unused;
    bool is_own_write = inst->op != OP_CALL || (!inst->callee->body && !inst->callee->access.is_unordered);
    return is_own_write && (inst_effects(inst) & EFFECT_WRITES);
}

/* Whether a backward rule in the trip writes memory that an earlier trip's rule may read. */
static bool depends_on_order(const Reversal *reversal)
{
    CallSearch writes = call_search(reversal->scratch, (Route){.visits = may_write_in_order}, writes_in_order, NULL);
    FOR_INSTS (inst, reversal->trip)
        if (is_found_at(&writes, inst))
            return true;
    return false;
}

static bool has_tape(const Region *trip)
{
    FOR_NESTED (inst, trip)
        if (inst->op == OP_LOOP && inst->hints && inst->hints->stored_bytes)
            return true;
    return false;
}

static void climb_ladder(Reversal *reversal, bool trip_stores)
{
    bool only_sums = true, needs_state = false;
    for (size_t i = 0; i < reversal->carried; i++)
        only_sums = only_sums && is_sum(reversal, i);
    FOR_EACH (i, reversal->state)
        needs_state = needs_state || reversal->needed[i];
    if (only_sums && !depends_on_order(reversal))
        run_forward_again(reversal);
    else if (needs_state && !trip_stores && !prefers_storage(reversal) && fits_jacobian(reversal))
        reverse_with_jacobian(reversal);
    else
        reverse_with_storage(reversal, allowance(reversal),
                             is_last_to_store(reversal) ? budget_left(reversal->transposer) : allowance(reversal));
}

void transpose_loop(Transposer *transposer, Inst *loop)
{
    Builder *builder = builder_of(transposer);
    Arena *arena = arena_create_under(transposer->scratch);
    const PrimalCloner *primal = &transposer->primal;
    Values params = values_from(loop->regions[0]->params, 1), outer = {0};
    Reversal reversal = {transposer,
                         builder,
                         builder->module,
                         arena,
                         loop,
                         select_values(primal, params, false),
                         .tangents = select_values(primal, params, true)};
    reversal.carried = reversal.tangents.count;
    FOR_EACH (i, reversal.tangents) {
        Term seed = take_filled(&transposer->adjoints, carried_result(reversal.tangents.items[i]));
        PUSH(arena, reversal.gradients, seed);
    }
    Inst inside = *loop;
    inside.operands.count = 0;
    outer = select_values(primal, free_values(arena, &inside), true);
    FOR_EACH (i, outer) {
        PUSH(arena, reversal.tangents, outer.items[i]);
        PUSH(arena, reversal.gradients, take_accumulator(&transposer->adjoints, outer.items[i]));
    }
    reversal.masks = NEW_ARRAY(arena, Mask, reversal.tangents.count);
    reversal.empty = NEW_ARRAY(arena, uint8_t, reversal.tangents.count);
    reversal.needed = NEW_ARRAY(arena, bool, reversal.state.count);

    size_t stored = transposer->stored_bytes;
    const Search *search = find_search(&reversal);
    assume_win(&reversal, search, true);
    transpose_trip(&reversal);
    assume_win(&reversal, search, false);
    if (search)
        reverse_search(&reversal, search);
    else
        climb_ladder(&reversal, transposer->stored_bytes != stored || has_tape(reversal.trip));

    for (size_t i = reversal.tangents.count; i--;) {
        Value *tangent = reversal.tangents.items[i];
        Term gradient = reversal.gradients.items[i];
        Mask added = runs_at_least_once(loop) ? reversal.masks[i] : stronger_mask(reversal.masks[i], MASK_SKIPPED);
        if (i < reversal.carried)
            seed_gradient(transposer, carried_first(tangent),
                          (Term){.value = gradient.value, .mask = reversal.masks[i]});
        else
            put_accumulator(&transposer->adjoints, tangent,
                            summed_term(gradient.value, gradient, (Term){.mask = added, .empty = reversal.empty[i]}));
    }
    arena_destroy(arena);
}
