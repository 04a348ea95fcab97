#include "analysis/digits.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/conditions.h"
#include "analysis/induction.h"
#include "analysis/range.h"
#include "ir/build.h"

enum { MOST_STEPS = 200, WIDEST_OFFSET = 1 << 15 };

int64_t common_divisor(int64_t a, int64_t b)
{
    return b ? common_divisor(b, a % b) : llabs(a);
}

static size_t loop_depth(const Region *region)
{
    size_t depth = 0;
    for (; region->owner; region = region->owner->parent)
        depth += region->owner->op == OP_LOOP;
    return depth;
}

/* The counters of two loops at equal depth count as the same digit, since the proof takes each for any number. */
bool has_same_digit(const Summand *a, const Summand *b)
{
    if (a->kind == DIGIT_TRIP && b->kind == DIGIT_TRIP)
        return loop_depth(a->digit.value->region) == loop_depth(b->digit.value->region);
    return a->kind == b->kind && is_same_lane(a->digit, b->digit);
}

/* Takes the symbols of `divisor` out of `term`. False if it lacks one. */
static bool remove_symbols(Summand *term, const Summand *divisor)
{
    for (int i = 0; i < MOST_SYMBOLS && divisor->symbols[i].value; i++) {
        int at = 0;
        while (at < MOST_SYMBOLS && !is_same_lane(term->symbols[at], divisor->symbols[i]))
            at++;
        if (at == MOST_SYMBOLS)
            return false;
        for (; at < MOST_SYMBOLS; at++)
            term->symbols[at] = at + 1 < MOST_SYMBOLS ? term->symbols[at + 1] : (Lane){0};
    }
    return true;
}

bool divide_term(Summand *term, const Summand *divisor)
{
    bool divides = term->factor % divisor->factor == 0;
    term->factor /= divisor->factor;
    return divides && remove_symbols(term, divisor);
}

static bool are_alike(Summand a, const Summand *b)
{
    return has_same_digit(&a, b) && remove_symbols(&a, b) && !a.symbols[0].value;
}

static void add_term(Sum *sum, Summand term)
{
    size_t at = 0;
    while (at < sum->count && !are_alike(sum->terms[at], &term))
        at++;
    if (at == MOST_TERMS) {
        sum->has_failed = true;
    } else if (at == sum->count) {
        sum->terms[sum->count++] = term;
    } else if (!(sum->terms[at].factor += term.factor)) {
        sum->terms[at] = sum->terms[--sum->count];
    }
}

bool have_same_terms(const Sum *a, const Sum *b)
{
    for (size_t i = 0; i < a->count; i++) {
        size_t k = 0;
        while (k < b->count && !(a->terms[i].factor == b->terms[k].factor && are_alike(a->terms[i], &b->terms[k])))
            k++;
        if (k == b->count)
            return false;
    }
    return a->count == b->count && !a->has_failed && !b->has_failed;
}

static bool is_symbol(const DigitReader *reader, Lane lane)
{
    return variation_of(reader->uniformity, lane.value) == SAME_IN_DISPATCH;
}

static void scale_by(const DigitReader *reader, Sum *sum, Summand *scale, Lane lane)
{
    int64_t number = 0;
    int used = 0;
    while (used < MOST_SYMBOLS && scale->symbols[used].value)
        used++;
    if (number_in_lane(reader->uniformity->kernel, lane, &number)) {
        scale->factor *= number;
    } else if (defined_by(lane.value, OP_MUL) && used < MOST_SYMBOLS) {
        scale_by(reader, sum, scale, operand_lane(lane, 0));
        scale_by(reader, sum, scale, operand_lane(lane, 1));
    } else if (used < MOST_SYMBOLS) {
        scale->symbols[used] = lane;
    } else {
        sum->has_failed = true;
    }
    if (llabs(scale->factor) > LARGEST_FACTOR) {
        sum->has_failed = true;
        scale->factor = 0;
    }
}

static void add_offset(Sum *sum, int64_t factor, int64_t low, int64_t high)
{
    Offset *offset = &sum->offset;
    offset->low += factor * (factor < 0 ? high : low);
    offset->high += factor * (factor < 0 ? low : high);
    offset->step = common_divisor(offset->step, low == high ? 0 : factor);
    sum->has_failed |= llabs(offset->low) > UINT32_MAX || llabs(offset->high) > UINT32_MAX;
}

static void add_scaled(DigitReader *reader, Sum *sum, Summand scale, Lane lane);

/* False if it is no sum or product that can be taken apart. */
static bool add_arithmetic(DigitReader *reader, Sum *sum, Summand scale, Lane lane)
{
    Op op = lane.value->kind == VALUE_RESULT ? lane.value->inst->op : OP_COUNT;
    int64_t shift = 0;
    if (op == OP_ADD || op == OP_SUB) {
        add_scaled(reader, sum, scale, operand_lane(lane, 0));
        scale.factor *= op == OP_ADD ? 1 : -1;
        add_scaled(reader, sum, scale, operand_lane(lane, 1));
    } else if (op == OP_SHIFT_LEFT && number_in_lane(reader->uniformity->kernel, operand_lane(lane, 1), &shift) &&
               shift >= 0 && shift < 24) {
        scale.factor *= (int64_t)1 << shift;
        add_scaled(reader, sum, scale, operand_lane(lane, 0));
    } else if (op == OP_MUL && (is_symbol(reader, operand_lane(lane, 0)) || is_symbol(reader, operand_lane(lane, 1)))) {
        size_t uniform = is_symbol(reader, operand_lane(lane, 1));
        scale_by(reader, sum, &scale, operand_lane(lane, uniform));
        add_scaled(reader, sum, scale, operand_lane(lane, !uniform));
    } else {
        return false;
    }
    return true;
}

/* Whether a term that could be either is to be an offset. */
static bool chooses_offset(DigitReader *reader)
{
    reader->had_a_choice = true;
    return !reader->prefers_digits;
}

/* False unless it is a loop's counter, or a carried value to which each trip adds the same for all threads. */
static bool add_counter(DigitReader *reader, Sum *sum, Summand scale, Lane lane)
{
    const Value *value = lane.value;
    const Inst *loop = value->kind == VALUE_PARAM ? value->region->owner : NULL;
    const Inst *increment = loop && value->index ? increment_of(value) : NULL;
    Lane step = {increment ? increment->operands.items[increment->operands.items[0] == value] : NULL, lane.index};
    if (!loop || (value->index && (!increment || !is_symbol(reader, lane_source(step)))))
        return false;
    const Value *first = increment ? carried_first(value) : loop->operands.items[LOOP_START];
    add_scaled(reader, sum, scale, lane_source((Lane){first, lane.index}));
    scale.factor *= !increment ? loop->counter.step : increment->op == OP_SUB ? -1 : 1;
    if (increment)
        scale_by(reader, sum, &scale, lane_source(step));
    if (constant_of(first) && most_trips(loop) <= WIDEST_OFFSET && !scale.symbols[0].value && chooses_offset(reader)) {
        add_offset(sum, scale.factor, 0, (int64_t)fmax(most_trips(loop) - 1, 0));
    } else if (scale.factor) {
        scale.kind = DIGIT_TRIP;
        scale.digit = (Lane){value->region->params.items[0], 0};
        scale.count = INFINITY;
        add_term(sum, scale);
    }
    return true;
}

static void add_scaled(DigitReader *reader, Sum *sum, Summand scale, Lane lane)
{
    const Kernel *kernel = reader->uniformity->kernel;
    const Value *value = lane.value;
    bool is_word = value->type->scalar == SCALAR_INT || value->type->scalar == SCALAR_UINT;
    sum->has_failed |= --reader->steps_left < 0 || !is_word || llabs(scale.factor) > LARGEST_FACTOR;
    int64_t number = 0;
    if (sum->has_failed || !scale.factor || add_arithmetic(reader, sum, scale, lane) ||
        add_counter(reader, sum, scale, lane))
        return;
    Range range = number_in_lane(reader->uniformity->kernel, lane, &number) ? (Range){(double)number, (double)number}
                                                                            : range_of(value);
    ThreadRole role = role_of(kernel, value);
    bool is_uniform = is_symbol(reader, lane);
    if (!role && !scale.symbols[0].value && range.high - range.low < (is_uniform ? 1 : WIDEST_OFFSET) &&
        (is_uniform || chooses_offset(reader))) {
        add_offset(sum, scale.factor, (int64_t)range.low, (int64_t)range.high);
        return;
    }
    if (is_uniform) {
        scale_by(reader, sum, &scale, lane);
    } else {
        scale.kind = role ? DIGIT_THREAD : DIGIT_OTHER;
        scale.digit = lane;
        scale.count = !role && range.low >= 0 ? range.high + 1 : coordinate_count(kernel, role, lane.index);
    }
    if (scale.factor)
        add_term(sum, scale);
}

Sum sum_of(DigitReader *reader, Lane lane)
{
    Sum sum = {0};
    reader->steps_left = MOST_STEPS;
    add_scaled(reader, &sum, (Summand){.factor = 1}, lane_source(lane));
    return sum;
}

static void add_comparison(DigitReader *reader, Facts *facts, Op test, Lane left, Lane right)
{
    if (!is_symbol(reader, lane_source(right)) || (test != OP_LESS && test != OP_LESS_EQUAL && test != OP_EQUAL))
        return;
    Fact fact = {sum_of(reader, left), sum_of(reader, right), test == OP_EQUAL,
                 scalar_is_unsigned(left.value->type->scalar), test == OP_LESS_EQUAL};
    /* An unsigned `size - 1` is no bound where the size is 0. */
    bool may_wrap = !fact.is_equality && fact.is_unsigned && fact.right.offset.low < 0;
    fact.right.offset.low += test == OP_LESS_EQUAL;
    if (!fact.left.has_failed && !fact.right.has_failed && !fact.left.offset.step && !may_wrap)
        PUSH(reader->arena, *facts, fact);
}

static Op mirrored(Op test)
{
    return test == OP_GREATER ? OP_LESS : test == OP_GREATER_EQUAL ? OP_LESS_EQUAL : test == OP_EQUAL ? test : OP_COUNT;
}

static Facts facts_at(DigitReader *reader, const Inst *inst)
{
    Facts facts = {0};
    LaneTests known = comparisons_at(reader->arena, inst);
    FOR_EACH (i, known) {
        LaneTest comparison = known.items[i];
        if (!comparison.right.value)
            continue;
        add_comparison(reader, &facts, comparison.test, comparison.left, comparison.right);
        add_comparison(reader, &facts, mirrored(comparison.test), comparison.right, comparison.left);
    }
    return facts;
}

static bool is_same_fact(const Fact *a, const Fact *b)
{
    return a->is_equality == b->is_equality && a->is_inclusive == b->is_inclusive && a->is_unsigned == b->is_unsigned &&
           a->left.offset.low == b->left.offset.low && a->right.offset.low == b->right.offset.low &&
           have_same_terms(&a->left, &b->left) && have_same_terms(&a->right, &b->right);
}

Facts common_facts(DigitReader *reader, IndexedUses uses)
{
    Facts common = facts_at(reader, uses.items[0].inst);
    for (size_t i = 1; i < uses.count && common.count; i++) {
        if (uses.items[i].inst->parent == uses.items[i - 1].inst->parent)
            continue;
        Facts own = facts_at(reader, uses.items[i].inst);
        for (size_t k = common.count; k--;) {
            bool holds = false;
            FOR_EACH (j, own)
                holds = holds || is_same_fact(&common.items[k], &own.items[j]);
            if (!holds)
                common.items[k] = common.items[--common.count];
        }
    }
    return common;
}

bool is_upper_bound(const Fact *fact)
{
    bool is_natural = true;
    for (size_t i = 0; i < fact->left.count; i++) {
        const Summand *term = &fact->left.terms[i];
        is_natural &=
            term->factor > 0 && !term->symbols[0].value && (term->kind == DIGIT_THREAD || term->kind == DIGIT_TRIP);
    }
    return !fact->is_equality &&
           (is_natural ? fact->left.offset.low >= 0 : fact->is_unsigned && !fact->left.offset.low);
}

Sum digits_of(const Sum *sum)
{
    Sum digits = {.has_failed = sum->has_failed};
    for (size_t i = 0; i < sum->count; i++)
        if (sum->terms[i].kind != DIGIT_ONE)
            add_term(&digits, sum->terms[i]);
    Offset offset = sum->offset;
    if (offset.step)
        add_term(&digits, (Summand){offset.step, .kind = DIGIT_OFFSET,
                                    .count = (double)(offset.high - offset.low) / (double)offset.step + 1});
    return digits;
}

Sum common_digits(DigitReader *reader, IndexedUses uses, size_t step, uint32_t lane)
{
    Sum all = {0}, failed = {.has_failed = true};
    FOR_EACH (i, uses) {
        IndexedUse use = uses.items[i];
        if (step >= use.path.count || lane >= use.path.items[step]->type->count)
            return failed;
        Sum own = sum_of(reader, (Lane){use.path.items[step], lane});
        if (use.bytes)
            add_offset(&own, 1, 0, use.bytes - 1);
        if (!i)
            all = own;
        if (!have_same_terms(&own, &all))
            return failed;
        Offset *offset = &all.offset;
        offset->step = common_divisor(common_divisor(offset->step, own.offset.step), own.offset.low - offset->low);
        offset->low = own.offset.low < offset->low ? own.offset.low : offset->low;
        offset->high = own.offset.high > offset->high ? own.offset.high : offset->high;
    }
    return digits_of(&all);
}

unsigned axes_of_digit(const Kernel *kernel, const Summand *term)
{
    return term->kind == DIGIT_THREAD ? axes_of_role(role_of(kernel, term->digit.value), term->digit.index) : 0;
}
