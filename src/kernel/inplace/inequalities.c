/* Proves that a polynomial is not below 0 by taking multiples of known ones from it, until no term can be. */
#include <stdlib.h>

#include "analysis/indices.h"
#include "ir/fold.h"
#include "kernel/inplace/polynomials.h"

enum { MOST_FACTS_USED = 5, MOST_TRIALS = 400, DEEPEST_CONDITION = 8 };

static bool is_natural(const Algebra *algebra, const Monomial *term)
{
    for (int i = 0; unknown_in(algebra, term, i); i++)
        if (!unknown_in(algebra, term, i)->is_natural)
            return false;
    return term->factor > 0;
}

static bool can_reduce(Algebra *algebra, Polynomial goal, int depth);

/* Tries each multiple of `fact` that takes `term` out of the goal. */
static bool can_reduce_by(Algebra *algebra, const Polynomial *goal, Monomial term, const Polynomial *fact, int depth)
{
    for (size_t i = 0; i < fact->count && term.unknowns[0]; i++) {
        Polynomial times = quotient((Polynomial){{term}, .count = 1}, fact->terms[i], NULL);
        if (fact->terms[i].unknowns[0] && times.count && is_natural(algebra, &times.terms[0]) &&
            can_reduce(algebra, plus(*goal, -1, product(times, *fact)), depth - 1))
            return true;
    }
    return false;
}

static bool can_reduce(Algebra *algebra, Polynomial goal, int depth)
{
    /* Of the terms that may be negative, one of the highest degree goes first. If that is only a number, any term may
     * make up for it. */
    size_t first = 0, end = goal.count;
    bool holds = !goal.has_failed;
    int highest = 0;
    for (size_t i = 0; i < goal.count; i++) {
        if (is_natural(algebra, &goal.terms[i]))
            continue;
        holds = false;
        for (; unknown_in(algebra, &goal.terms[i], highest); highest++) {
            first = i;
            end = i + 1;
        }
    }
    if (holds || goal.has_failed || !depth || --algebra->steps_left < 0)
        return holds;
    size_t facts = algebra->facts.count;
    for (size_t i = first; i < end; i++)
        for (size_t k = 0; k < facts + algebra->bounds.count; k++)
            if (can_reduce_by(algebra, &goal, goal.terms[i],
                              k < facts ? &algebra->facts.items[k] : &algebra->bounds.items[k - facts], depth))
                return true;
    return false;
}

bool is_never_negative(Algebra *algebra, Polynomial a)
{
    algebra->steps_left = MOST_TRIALS;
    for (int depth = 1; depth <= MOST_FACTS_USED; depth++)
        if (can_reduce(algebra, a, depth))
            return true;
    return false;
}

static bool is_always_positive(Algebra *algebra, Polynomial a)
{
    return is_never_negative(algebra, plus(a, -1, number_polynomial(1)));
}

bool is_contradicted(Algebra *algebra, Polynomial a)
{
    return is_always_positive(algebra, plus(number_polynomial(0), -1, a));
}

bool has_contradiction(Algebra *algebra, size_t first)
{
    for (size_t i = first; i < algebra->facts.count; i++)
        if (is_contradicted(algebra, algebra->facts.items[i]))
            return true;
    return false;
}

/* Whether it is a multiple of `modulus`, plus something that lies strictly between 0 and that, or 0 and minus that. */
static bool has_remainder(Algebra *algebra, Polynomial a, int64_t modulus)
{
    Polynomial rest, whole = quotient(a, (Monomial){.factor = modulus}, &rest);
    for (int sign = -1; sign <= 1 && whole.count && rest.count; sign += 2)
        if (is_always_positive(algebra, plus(number_polynomial(0), sign, rest)) &&
            is_always_positive(algebra, plus(number_polynomial(modulus), -sign, rest)))
            return true;
    return false;
}

bool is_never_zero(Algebra *algebra, Polynomial a)
{
    int64_t number = 0, divisor = 0;
    for (size_t i = 0; i < a.count; i++)
        if (a.terms[i].unknowns[0])
            divisor = common_divisor(divisor, a.terms[i].factor);
        else
            number = a.terms[i].factor;
    if (a.has_failed)
        return false;
    int64_t largest = 0;
    for (size_t i = 0; i < a.count; i++)
        largest = a.terms[i].unknowns[0] && llabs(a.terms[i].factor) > largest ? llabs(a.terms[i].factor) : largest;
    return (divisor ? number % divisor : number) || is_always_positive(algebra, a) || is_contradicted(algebra, a) ||
           (largest > 1 && has_remainder(algebra, a, largest));
}

/* The two sides of a comparison of order, and by how much the higher one is at least higher. */
typedef struct Sides {
    Polynomial low, high;
    bool is_strict, is_unsigned;
} Sides;

static Sides sides_of(Algebra *algebra, Viewpoint view, LaneTest comparison)
{
    Op test = comparison.test;
    Polynomial left = polynomial_of(algebra, view, comparison.left);
    if (!comparison.right.value)
        return test == OP_EQUAL ? (Sides){.high = left, .is_strict = true} : (Sides){.low = left};
    Polynomial right = polynomial_of(algebra, view, comparison.right);
    bool falls = test == OP_GREATER || test == OP_GREATER_EQUAL;
    Scalar scalar = comparison.left.value->type->scalar;
    Sides sides = {falls ? right : left, falls ? left : right, test == OP_LESS || test == OP_GREATER,
                   scalar == SCALAR_UINT};
    sides.low.has_failed |= scalar != SCALAR_INT && scalar != SCALAR_UINT;
    return sides;
}

static Polynomial margin_of(Sides sides)
{
    return plus(plus(sides.high, -1, sides.low), -1, number_polynomial(sides.is_strict));
}

/* A uint that is a negative int, or the reverse, compares in another way than its polynomial does. */
static void assume(Algebra *algebra, Sides sides)
{
    if (margin_of(sides).has_failed || (sides.is_unsigned && !is_never_negative(algebra, sides.high)))
        return;
    PUSH(algebra->arena, algebra->facts, margin_of(sides));
    if (sides.is_unsigned && !is_never_negative(algebra, sides.low) &&
        is_never_negative(algebra, plus(number_polynomial(INT32_MAX / 2), -1, sides.high)))
        PUSH(algebra->arena, algebra->facts, sides.low);
}

void assume_reached(Algebra *algebra, Viewpoint view, const Inst *inst)
{
    LaneTests known = comparisons_at(algebra->arena, inst);
    for (size_t i = known.count; i--;) {
        LaneTest comparison = known.items[i];
        if (comparison.test == OP_NOT_EQUAL && comparison.right.value)
            continue;
        Sides sides = sides_of(algebra, view, comparison);
        assume(algebra, sides);
        if (comparison.test == OP_EQUAL && comparison.right.value)
            assume(algebra, (Sides){sides.high, sides.low, false, sides.is_unsigned});
    }
}

bool is_comparison_proven(Algebra *algebra, Viewpoint view, LaneTest comparison)
{
    Sides sides = sides_of(algebra, view, comparison);
    Polynomial margin = margin_of(sides);
    if (comparison.right.value && comparison.test == OP_NOT_EQUAL)
        return is_never_zero(algebra, margin);
    if (comparison.right.value && comparison.test == OP_EQUAL)
        return is_never_negative(algebra, margin) && is_never_negative(algebra, plus(number_polynomial(0), -1, margin));
    return is_never_negative(algebra, margin) && (!sides.is_unsigned || is_never_negative(algebra, sides.low));
}

static bool is_proven_within(Algebra *algebra, Viewpoint view, Lane condition, bool truth, int depth)
{
    condition = lane_source(condition);
    const Value *value = condition.value;
    if (value->kind == VALUE_CONSTANT)
        return is_number(value, truth);
    Op op = depth && value->kind == VALUE_RESULT ? value->inst->op : OP_COUNT;
    Value *const *x = op == OP_COUNT ? NULL : value->inst->operands.items;
    if (op == OP_NOT)
        return is_proven_within(algebra, view, (Lane){x[0], condition.index}, !truth, depth - 1);
    if (op == OP_AND || op == OP_OR) {
        bool left = is_proven_within(algebra, view, (Lane){x[0], condition.index}, truth, depth - 1);
        bool right = is_proven_within(algebra, view, (Lane){x[1], condition.index}, truth, depth - 1);
        if ((op == OP_AND) == truth ? left && right : left || right)
            return true;
    }
    if (op == OP_IF) {
        bool holds = true;
        for (int side = 0; side < 2 && holds; side++)
            holds = is_proven_within(algebra, view, (Lane){x[0], 0}, side, depth - 1) ||
                    is_proven_within(algebra, view,
                                     (Lane){value->inst->regions[side]->yields.items[value->index], condition.index},
                                     truth, depth - 1);
        if (holds)
            return true;
    }
    if (x && opposite_test(op) != OP_COUNT && !type_is_float(x[0]->type) && !type_is_bool(x[0]->type))
        return is_comparison_proven(
            algebra, view,
            (LaneTest){truth ? op : opposite_test(op), {x[0], condition.index}, {x[1], condition.index}});
    return is_comparison_proven(algebra, view, (LaneTest){truth ? OP_EQUAL : OP_NOT_EQUAL, .left = condition});
}

bool is_proven(Algebra *algebra, Viewpoint view, Lane condition, bool truth)
{
    return is_proven_within(algebra, view, condition, truth, DEEPEST_CONDITION);
}
