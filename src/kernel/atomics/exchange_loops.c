/* Finds the loops by which a shader adds a float to a word: they compare and exchange until that succeeds. The loop is
 * judged by what it would do next after a success and after a failure, so it may be spelt in any way. */
#include "kernel/atomics/atomics.h"

#include "analysis/conditions.h"
#include "analysis/live.h"
#include "kernel/access/access.h"
#include "kernel/access/words.h"
#include "opt/simplify.h"

typedef enum Truth { TRUTH_FALSE, TRUTH_TRUE, TRUTH_UNKNOWN } Truth;
typedef enum WhichTrip { TRIP_FIRST, TRIP_THIS, TRIP_NEXT } WhichTrip;

/* One way that an exchange may have gone. */
typedef struct Attempt {
    const Region *body;
    const Inst *exchange;
    bool succeeds;
} Attempt;

/* What an exchange adds; `value` is NULL if it does anything else. */
typedef struct Amount {
    Value *value;
    bool is_subtracted;
} Amount;

static Value *expected_by(const Inst *exchange)
{
    return exchange->operands.items[exchange->operands.count - 2];
}

static bool is_same_word(const Value *a, const Value *b)
{
    if (!a || !b)
        return false;
    Lane left = lane_source((Lane){a, 0}), right = lane_source((Lane){b, 0});
    return is_same_lane(left, right) || (is_number(left.value, 0) && is_number(right.value, 0));
}

static Truth truth_of(const Attempt *attempt, const Value *condition, WhichTrip trip);

/* The value that it is equal to on that trip, in terms of this one; NULL where that cannot be told. */
static const Value *resolved(const Attempt *attempt, const Value *value, WhichTrip trip)
{
    if (!is_defined_in(value, attempt->body))
        return value;
    if (trip != TRIP_THIS && (value->kind != VALUE_PARAM || value->region != attempt->body || !value->index))
        return NULL;
    if (trip != TRIP_THIS)
        return trip == TRIP_FIRST ? carried_first(value) : resolved(attempt, carried_next(value), TRIP_THIS);
    const Inst *branch = defined_by(value, OP_IF);
    Truth truth = branch ? truth_of(attempt, branch->operands.items[0], TRIP_THIS) : TRUTH_UNKNOWN;
    return truth == TRUTH_UNKNOWN ? value
                                  : resolved(attempt, branch->regions[!truth]->yields.items[value->index], trip);
}

static Truth truth_of(const Attempt *attempt, const Value *condition, WhichTrip trip)
{
    const Inst *exchange = attempt->exchange, *guard = exchange->parent->owner;
    if (trip == TRIP_THIS && guard && guard->op == OP_IF && guard->operands.items[0] == condition)
        return exchange->parent == guard->regions[0];
    const Value *known = resolved(attempt, condition, trip);
    if (known && known != condition)
        return truth_of(attempt, known, TRIP_THIS);
    if (condition->kind != VALUE_RESULT)
        return condition->kind == VALUE_CONSTANT ? !is_number(condition, 0) : TRUTH_UNKNOWN;
    const Inst *inst = condition->inst;
    if (inst->op == OP_NOT) {
        Truth truth = truth_of(attempt, inst->operands.items[0], trip);
        return truth == TRUTH_UNKNOWN ? truth : !truth;
    }
    for (int i = 0; i < 2 && (inst->op == OP_EQUAL || inst->op == OP_NOT_EQUAL); i++)
        if (is_same_word(resolved(attempt, inst->operands.items[i], trip), exchange->results.items[0]) &&
            is_same_word(resolved(attempt, inst->operands.items[!i], trip), expected_by(exchange)))
            return attempt->succeeds == (inst->op == OP_EQUAL);
    return TRUTH_UNKNOWN;
}

/* Whether that trip comes to the loop's own exchange. */
static Truth is_tried(const Attempt *attempt, const Inst *own, WhichTrip trip)
{
    Truth goes_on = trip == TRIP_NEXT ? truth_of(attempt, attempt->body->yields.items[0], TRIP_THIS) : TRUTH_TRUE;
    if (goes_on != TRUTH_TRUE || own->parent == attempt->body)
        return goes_on;
    const Inst *guard = own->parent->owner;
    Truth truth = truth_of(attempt, guard->operands.items[0], trip);
    return truth == TRUTH_UNKNOWN ? truth : (truth == TRUTH_TRUE) == (own->parent == guard->regions[0]);
}

/* Whether `exchange` leads to the loop's own if it fails, and only then. */
static bool is_retried(const Region *body, const Inst *exchange, const Inst *own)
{
    WhichTrip trip = exchange == own ? TRIP_NEXT : TRIP_FIRST;
    return is_tried(&(Attempt){body, exchange, false}, own, trip) == TRUTH_TRUE &&
           is_tried(&(Attempt){body, exchange, true}, own, trip) == TRUTH_FALSE;
}

/* Whether the exchange is made on each trip, or else under a condition that ends the loop where it fails. */
static bool stands_in_front(const Region *body, const Inst *exchange)
{
    const Inst *guard = exchange->parent->owner;
    const Value *goes_on = body->yields.items[0];
    if (exchange->parent == body)
        return true;
    int other = exchange->parent == guard->regions[0];
    return guard->parent == body &&
           ((other && goes_on == guard->operands.items[0]) ||
            (defined_by(goes_on, OP_IF) == guard && is_number(guard->regions[other]->yields.items[goes_on->index], 0)));
}

static Amount amount_between(const Value *expected, const Value *stored)
{
    Value *real = expected && stored ? float_of_bits(stored) : NULL;
    const Inst *sum = !real ? NULL : defined_by(real, OP_ADD) ? real->inst : defined_by(real, OP_SUB);
    for (int i = 0; sum && i < (sum->op == OP_ADD ? 2 : 1); i++) {
        const Inst *cast = defined_by(sum->operands.items[i], OP_BITCAST);
        if (cast && is_same_word(cast->operands.items[0], expected))
            return (Amount){sum->operands.items[!i], sum->op == OP_SUB};
    }
    return (Amount){.value = real && is_number(expected, 0) ? real : NULL};
}

static bool are_same_amounts(Amount a, Amount b)
{
    return a.value && b.value && a.is_subtracted == b.is_subtracted &&
           is_same_lane((Lane){a.value, 0}, (Lane){b.value, 0});
}

/* The new word may have been computed at the end of the trip before. */
static Amount amount_in_loop(const Region *body, const Inst *exchange)
{
    const Value *expected = expected_by(exchange), *stored = LAST(exchange->operands);
    if (stored->kind != VALUE_PARAM)
        return amount_between(expected, stored);
    Attempt failure = {body, exchange, false};
    Amount first = amount_between(resolved(&failure, expected, TRIP_FIRST), resolved(&failure, stored, TRIP_FIRST)),
           next = amount_between(resolved(&failure, expected, TRIP_NEXT), resolved(&failure, stored, TRIP_NEXT));
    return are_same_amounts(first, next) ? next : (Amount){0};
}

/* The like exchange before the loop, whose failure starts it; else NULL. */
static Inst *first_attempt(const Inst *loop, const Inst *own, Amount amount)
{
    for (size_t i = LOOP_CARRIED; i < loop->operands.count; i++) {
        Inst *first = defined_by(loop->operands.items[i], OP_CALL);
        bool is_alike = first && built_in_of(first) == BUILT_IN_ATOMIC_COMPARE_EXCHANGE &&
                        first->parent == loop->parent && first->operands.count == own->operands.count;
        for (size_t k = 0; is_alike && k + 2 < own->operands.count; k++)
            is_alike = first->operands.items[k] == own->operands.items[k];
        for (const Inst *between = is_alike ? first->next : loop; between != loop; between = between->next)
            is_alike &= is_pure(between);
        if (is_alike && are_same_amounts(amount, amount_between(expected_by(first), LAST(first->operands))) &&
            is_retried(loop->regions[0], first, own))
            return first;
    }
    return NULL;
}

/* Whether nothing would be missed with the loop and `first`, which may be NULL, but what the exchanges store. */
static bool does_nothing_else(Arena *arena, const Function *function, const Inst *loop, const Inst *own,
                              const Inst *first)
{
    Liveness liveness = liveness_in(arena, function->body);
    mark_live(&liveness, function->body->yields);
    FOR_NESTED (inst, function->body)
        if (inst != own && inst != first && !inst->regions[0] && (inst_effects(inst) & ~EFFECT_READS))
            mark_inst(&liveness, inst);
    return !is_live(&liveness, loop) && !(first && is_live(&liveness, first));
}

static void build_sum_before(Module *module, Inst *loop, const Inst *exchange, Amount amount)
{
    Builder builder = builder_at(module, loop->parent, loop);
    builder.span = exchange->span;
    Cloner copier = cloner_for(&builder), outside = cloner_for(&builder);
    Values operands = values_copy(builder_scratch(&builder), exchange->operands);
    operands.count--;
    LAST(operands) = amount.value;
    FOR_EACH (i, operands)
        operands.items[i] = copy_out(&copier, &outside, operands.items[i], loop->regions[0]);
    if (amount.is_subtracted)
        LAST(operands) = build1(&builder, OP_NEG, LAST(operands));
    build_built_in(&builder, BUILT_IN_ATOMIC_ADD, NULL, operands);
}

static bool replace_loop(Kernels *kernels, Arena *arena, const Function *function, const Inst *exchange)
{
    Inst *loop = (Inst *)loop_around(exchange->parent);
    const Region *body = loop ? loop->regions[0] : NULL;
    if (!loop || loop->counter.test != OP_LOOP || !exchange->results.count || !stands_in_front(body, exchange) ||
        !is_retried(body, exchange, exchange))
        return false;
    Amount amount = amount_in_loop(body, exchange);
    bool is_fixed = amount.value && can_copy_out(amount.value, body, NULL);
    for (size_t i = 0; i + 2 < exchange->operands.count; i++)
        is_fixed &= can_copy_out(exchange->operands.items[i], body, NULL);
    Inst *first = is_fixed ? first_attempt(loop, exchange, amount) : NULL;
    if (!is_fixed || (!first && is_tried(&(Attempt){body, exchange, false}, exchange, TRIP_FIRST) != TRUTH_TRUE) ||
        !does_nothing_else(arena, function, loop, exchange, first))
        return false;
    build_sum_before(kernels->module, loop, exchange, amount);
    inst_unlink(loop);
    if (first)
        inst_unlink(first);
    return true;
}

void replace_exchange_loops(Kernels *kernels, Function *function)
{
    Arena *scratch = arena_create_under(kernels->arena);
    VEC(const Inst *) exchanges = {0};
    FOR_NESTED (inst, function->body)
        if (built_in_of(inst) == BUILT_IN_ATOMIC_COMPARE_EXCHANGE &&
            LAST(inst->operands)->type->scalar == SCALAR_UINT && word_memory(kernels, cell_of_atomic(scratch, inst)))
            PUSH(scratch, exchanges, inst);
    bool has_changed = false;
    for (size_t i = exchanges.count; i--;)
        has_changed |= exchanges.items[i]->parent && replace_loop(kernels, scratch, function, exchanges.items[i]);
    arena_destroy(scratch);
    if (!has_changed)
        return;
    remove_dead(kernels->module, function->body, EFFECT_WRITES | EFFECT_RULES);
    simplify(kernels->module, function, "finding sums by exchange");
}
