#include "kernel/inplace/polynomials.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/digits.h"
#include "analysis/range.h"

enum { MOST_STEPS = 200, MOST_UNKNOWNS = 1000 };

static const Polynomial FAILED = {.has_failed = true};

Algebra algebra_in(Arena *arena, const Uniformity *uniformity)
{
    return (Algebra){arena, uniformity, .known = table_in(arena)};
}

Polynomial number_polynomial(int64_t number)
{
    return (Polynomial){{{.factor = number}}, .count = number != 0};
}

static void add_monomial(Polynomial *sum, Monomial term)
{
    size_t at = 0;
    while (at < sum->count && memcmp(sum->terms[at].unknowns, term.unknowns, sizeof term.unknowns) != 0)
        at++;
    term.factor += at < sum->count ? sum->terms[at].factor : 0;
    if (at == MOST_MONOMIALS || llabs(term.factor) > (term.unknowns[0] ? LARGEST_FACTOR : INT32_MAX)) {
        sum->has_failed = true;
        return;
    }
    sum->count += at == sum->count;
    sum->terms[at] = term;
    if (!term.factor)
        sum->terms[at] = sum->terms[--sum->count];
}

Polynomial plus(Polynomial a, int64_t times, Polynomial b)
{
    a.has_failed |= b.has_failed;
    for (size_t i = 0; i < b.count; i++) {
        b.terms[i].factor *= times;
        add_monomial(&a, b.terms[i]);
    }
    return a;
}

/* False if its degree is too high. */
static bool multiply(Monomial *term, Monomial other)
{
    term->factor *= other.factor;
    for (int i = 0; i < HIGHEST_DEGREE && other.unknowns[i]; i++) {
        int at = HIGHEST_DEGREE - 1;
        if (term->unknowns[at])
            return false;
        for (; at && term->unknowns[at - 1] < other.unknowns[i]; at--)
            term->unknowns[at] = term->unknowns[at - 1];
        term->unknowns[at] = other.unknowns[i];
    }
    return true;
}

Polynomial product(Polynomial a, Polynomial b)
{
    Polynomial all = {.has_failed = a.has_failed || b.has_failed};
    for (size_t i = 0; i < a.count; i++)
        for (size_t k = 0; k < b.count; k++) {
            Monomial term = a.terms[i];
            all.has_failed |= !multiply(&term, b.terms[k]);
            add_monomial(&all, term);
        }
    return all;
}

static bool divide(Monomial *term, Monomial divisor)
{
    Monomial left = {.factor = term->factor / divisor.factor};
    int kept = 0, taken = 0;
    for (int i = 0; i < HIGHEST_DEGREE && term->unknowns[i]; i++)
        if (term->unknowns[i] == divisor.unknowns[taken])
            taken++;
        else
            left.unknowns[kept++] = term->unknowns[i];
    if (term->factor % divisor.factor || (taken < HIGHEST_DEGREE && divisor.unknowns[taken]))
        return false;
    *term = left;
    return true;
}

Polynomial quotient(Polynomial a, Monomial divisor, Polynomial *rest)
{
    Polynomial whole = {.has_failed = a.has_failed}, left = whole;
    for (size_t i = 0; i < a.count; i++) {
        bool divides = divide(&a.terms[i], divisor);
        add_monomial(divides ? &whole : &left, a.terms[i]);
    }
    if (rest)
        *rest = left;
    return whole;
}

bool is_zero_polynomial(Polynomial a)
{
    return !a.has_failed && !a.count;
}

const Unknown *unknown_in(const Algebra *algebra, const Monomial *term, int place)
{
    return place < HIGHEST_DEGREE && term->unknowns[place] ? &algebra->unknowns.items[term->unknowns[place] - 1] : NULL;
}

static Range range_of_unknown(const Algebra *algebra, Unknown unknown)
{
    const Kernel *kernel = algebra->uniformity->kernel;
    const Value *value = unknown.lane.value;
    if (unknown.kind != UNKNOWN_VALUE || type_is_bool(value->type))
        return (Range){0, unknown.kind == UNKNOWN_VALUE ? 1 : INT32_MAX};
    ThreadRole role = role_of(kernel, value);
    Range range = role ? (Range){0, coordinate_count(kernel, role, unknown.lane.index) - 1} : range_of(value);
    range.low = scalar_is_unsigned(value->type->scalar) && range.low < 0 ? 0 : range.low;
    range.low = is_side_of_group(kernel, value) ? 1 : range.low;
    return range;
}

Polynomial unknown_polynomial(Algebra *algebra, Unknown unknown)
{
    size_t at = 0;
    for (; at < algebra->unknowns.count; at++) {
        const Unknown *old = &algebra->unknowns.items[at];
        if (unknown.kind != UNKNOWN_GAP && old->kind == unknown.kind && old->is_other == unknown.is_other &&
            is_same_lane(old->lane, unknown.lane))
            break;
    }
    Polynomial alone = {{{1, {(uint16_t)(at + 1)}}}, .count = 1};
    if (at < algebra->unknowns.count || at == MOST_UNKNOWNS)
        return at == MOST_UNKNOWNS ? FAILED : alone;
    Range range = range_of_unknown(algebra, unknown);
    unknown.is_natural = range.low >= 0;
    PUSH(algebra->arena, algebra->unknowns, unknown);
    if (range.high < LARGEST_FACTOR)
        PUSH(algebra->arena, algebra->bounds, plus(number_polynomial((int64_t)range.high), -1, alone));
    if (range.low != 0 && range.low > -LARGEST_FACTOR && range.low < LARGEST_FACTOR)
        PUSH(algebra->arena, algebra->bounds, plus(alone, -1, number_polynomial((int64_t)range.low)));
    return alone;
}

Polynomial current_trip(Algebra *algebra, const Inst *loop)
{
    return unknown_polynomial(algebra, (Unknown){UNKNOWN_TRIP, .lane = {loop->regions[0]->params.items[0], 0}});
}

Polynomial trip_beyond(Algebra *algebra, Polynomial trip, bool is_later)
{
    Polynomial gap = unknown_polynomial(algebra, (Unknown){.kind = UNKNOWN_GAP});
    return plus(trip, is_later ? 1 : -1, plus(gap, 1, number_polynomial(1)));
}

static bool is_in_loop(Viewpoint view, const Value *value)
{
    return view.loop && is_defined_in(value, view.loop->regions[0]);
}

static bool is_other(const Algebra *algebra, Viewpoint view, const Value *value)
{
    Variation variation = variation_of(algebra->uniformity, value);
    return (is_in_loop(view, value) && !can_copy_out(value, view.loop->regions[0], NULL)) ||
           (view.who == WHO_GROUP_MATE && variation == VARIES) ||
           (view.who == WHO_ANY_THREAD && variation != SAME_IN_DISPATCH);
}

static Polynomial expanded(Algebra *algebra, Viewpoint view, Lane lane);

static Polynomial expanded_operand(Algebra *algebra, Viewpoint view, Lane lane, size_t operand)
{
    return expanded(algebra, view, (Lane){lane.value->inst->operands.items[operand], lane.index});
}

/* Of a counter, or of a carried value that has an increment. */
static Polynomial expanded_count(Algebra *algebra, Viewpoint view, Lane lane)
{
    const Value *value = lane.value;
    const Inst *loop = value->region->owner, *sum = value->index ? increment_of(value) : NULL;
    const Value *counter = value->region->params.items[0];
    Polynomial trips = loop == view.loop && view.trip
                           ? *view.trip
                           : unknown_polynomial(algebra, (Unknown){UNKNOWN_TRIP,
                                                                   {counter, 0},
                                                                   .is_other = is_in_loop(view, counter) ||
                                                                               view.who == WHO_ANY_THREAD});
    Polynomial step =
        !sum ? number_polynomial(loop->counter.step)
             : expanded(algebra, view, (Lane){sum->operands.items[sum->operands.items[0] == value], lane.index});
    Polynomial first =
        expanded(algebra, view, (Lane){sum ? carried_first(value) : loop->operands.items[LOOP_START], lane.index});
    return plus(first, sum && sum->op == OP_SUB ? -1 : 1, product(step, trips));
}

/* Where it is no sum or product, or one that is too large, this fails. */
static Polynomial expanded_arithmetic(Algebra *algebra, Viewpoint view, Lane lane)
{
    const Value *value = lane.value;
    if (value->kind == VALUE_PARAM)
        return value->region->owner && (!value->index || increment_of(value)) ? expanded_count(algebra, view, lane)
                                                                              : FAILED;
    Op op = value->kind == VALUE_RESULT ? value->inst->op : OP_COUNT;
    const Value *shift = op == OP_SHIFT_LEFT ? constant_of(value->inst->operands.items[1]) : NULL;
    if (op == OP_NEG)
        return plus(number_polynomial(0), -1, expanded_operand(algebra, view, lane, 0));
    if (shift && shift->number.integer >= 0 && shift->number.integer < 24)
        return plus(number_polynomial(0), 1 << shift->number.integer, expanded_operand(algebra, view, lane, 0));
    if (op != OP_ADD && op != OP_SUB && op != OP_MUL)
        return FAILED;
    Polynomial left = expanded_operand(algebra, view, lane, 0), right = expanded_operand(algebra, view, lane, 1);
    return op == OP_MUL ? product(left, right) : plus(left, op == OP_ADD ? 1 : -1, right);
}

static Polynomial expanded(Algebra *algebra, Viewpoint view, Lane lane)
{
    lane = lane_source(lane);
    const Polynomial *known = table_get(&algebra->known, lane.value->serial);
    if (known)
        return *known;
    const Value *value = lane.value;
    int64_t number = 0;
    if (view.cloner && !is_in_loop(view, value))
        return expanded(algebra, (Viewpoint){0}, (Lane){cloned(view.cloner, (Value *)value), lane.index});
    bool is_word = value->type->scalar == SCALAR_INT || value->type->scalar == SCALAR_UINT;
    if (is_word && number_in_lane(algebra->uniformity->kernel, lane, &number))
        return llabs(number) > INT32_MAX ? FAILED : number_polynomial(number);
    Polynomial whole = is_word && --algebra->steps_left > 0 ? expanded_arithmetic(algebra, view, lane) : FAILED;
    if (!whole.has_failed)
        return whole;
    /* What a cloner changes may lie deeper in it, so it cannot be taken for the value that it looks like. */
    bool is_changed = view.cloner && variation_of(algebra->uniformity, value) != SAME_IN_DISPATCH;
    return unknown_polynomial(algebra,
                              (Unknown){UNKNOWN_VALUE, lane, .is_other = is_changed || is_other(algebra, view, value)});
}

Polynomial polynomial_of(Algebra *algebra, Viewpoint view, Lane lane)
{
    algebra->steps_left = MOST_STEPS;
    return expanded(algebra, view, lane);
}
