/* An index is written as a sum of digits, each times a number and perhaps times uniforms: `y * width + x`. If the low
 * digits are known to stay below the factor that all the others share, the index can be taken apart again, like any
 * number in a mixed radix. Two threads with one index then have the same digits, and so the same coordinates.
 *
 * The proof is in whole numbers. It holds for 32-bit indices while those of one dispatch span less than 2^32, as the
 * elements of any buffer do. */
#include "analysis/indices.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/conditions.h"
#include "analysis/range.h"

enum { MOST_TERMS = 12, MOST_SYMBOLS = 2, MOST_STEPS = 200 };
/* A larger factor is that of a hash, which is meant to wrap. */
enum { LARGEST_FACTOR = 1 << 24, WIDEST_OFFSET = 1 << 15 };

typedef enum DigitKind {
    DIGIT_ONE,    /* the term is the same for all threads */
    DIGIT_THREAD, /* one of its coordinates */
    DIGIT_TRIP,   /* the number of the trip in hand, in the loop whose counter is the digit's lane */
    DIGIT_OFFSET, /* which of the small offsets is added */
    DIGIT_OTHER,
} DigitKind;

typedef struct Summand {
    int64_t factor;
    Lane symbols[MOST_SYMBOLS]; /* further factors, the same for all threads; with no value where there are fewer */
    DigitKind kind;
    Lane digit;
    double count; /* of the values that the digit takes, from 0 on; infinite where that is not known */
} Summand;

/* Some number from `low` to `high`, in steps of `step`. */
typedef struct Offset {
    int64_t low, high, step;
} Offset;

typedef struct Sum {
    Summand terms[MOST_TERMS];
    size_t count;
    Offset offset;
    bool has_failed;
} Sum;

/* `left < right`, or `left == right`. The right side is the same for all threads. */
typedef struct Fact {
    Sum left, right;
    bool is_equality, is_unsigned;
} Fact;
typedef VEC(Fact) Facts;

typedef struct Prover {
    const Uniformity *uniformity;
    Arena *arena;
    int steps_left;
} Prover;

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
static bool has_same_digit(const Summand *a, const Summand *b)
{
    if (a->kind == DIGIT_TRIP && b->kind == DIGIT_TRIP)
        return loop_depth(a->digit.value->region) == loop_depth(b->digit.value->region);
    return a->kind == b->kind && is_same_lane(a->digit, b->digit);
}

/* Takes the symbols of `divisor` out of `term`. False if it lacks one. */
static bool remove_symbols(Summand *term, const Summand *divisor)
{
    for (int i = 0; i < MOST_SYMBOLS && divisor->symbols[i].value; i++) {
        if (is_same_lane(term->symbols[0], divisor->symbols[i]))
            term->symbols[0] = term->symbols[1];
        else if (!is_same_lane(term->symbols[1], divisor->symbols[i]))
            return false;
        term->symbols[1] = (Lane){0};
    }
    return true;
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

static bool have_same_terms(const Sum *a, const Sum *b)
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

static bool is_symbol(const Prover *prover, Lane lane)
{
    return variation_of(prover->uniformity, lane.value) == SAME_IN_DISPATCH;
}

static Lane operand_lane(Lane lane, size_t operand)
{
    return lane_source((Lane){lane.value->inst->operands.items[operand], lane.index});
}

static void scale_by(const Prover *prover, Sum *sum, Summand *scale, Lane lane)
{
    int64_t number = 0;
    if (number_in_lane(prover->uniformity->kernel, lane, &number)) {
        scale->factor *= number;
    } else if (defined_by(lane.value, OP_MUL) && !scale->symbols[1].value) {
        scale_by(prover, sum, scale, operand_lane(lane, 0));
        scale_by(prover, sum, scale, operand_lane(lane, 1));
    } else {
        sum->has_failed |= scale->symbols[1].value != NULL;
        scale->symbols[scale->symbols[0].value != NULL] = lane;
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

static void add_scaled(Prover *prover, Sum *sum, Summand scale, Lane lane);

/* False if it is no sum or product that can be taken apart. */
static bool add_arithmetic(Prover *prover, Sum *sum, Summand scale, Lane lane)
{
    Op op = lane.value->kind == VALUE_RESULT ? lane.value->inst->op : OP_COUNT;
    int64_t shift = 0;
    if (op == OP_ADD || op == OP_SUB) {
        add_scaled(prover, sum, scale, operand_lane(lane, 0));
        scale.factor *= op == OP_ADD ? 1 : -1;
        add_scaled(prover, sum, scale, operand_lane(lane, 1));
    } else if (op == OP_SHIFT_LEFT && number_in_lane(prover->uniformity->kernel, operand_lane(lane, 1), &shift) &&
               shift >= 0 && shift < 24) {
        scale.factor *= (int64_t)1 << shift;
        add_scaled(prover, sum, scale, operand_lane(lane, 0));
    } else if (op == OP_MUL && (is_symbol(prover, operand_lane(lane, 0)) || is_symbol(prover, operand_lane(lane, 1)))) {
        size_t uniform = is_symbol(prover, operand_lane(lane, 1));
        scale_by(prover, sum, &scale, operand_lane(lane, uniform));
        add_scaled(prover, sum, scale, operand_lane(lane, !uniform));
    } else {
        return false;
    }
    return true;
}

static void add_counter(Prover *prover, Sum *sum, Summand scale, Lane counter)
{
    const Inst *loop = counter.value->region->owner;
    add_scaled(prover, sum, scale, lane_source((Lane){loop->operands.items[LOOP_START], 0}));
    scale.factor *= loop->counter.step;
    const Value *start = constant_of(loop->operands.items[LOOP_START]);
    if (start && most_trips(loop) <= WIDEST_OFFSET && !scale.symbols[0].value) {
        add_offset(sum, scale.factor, 0, (int64_t)fmax(most_trips(loop) - 1, 0));
        return;
    }
    scale.kind = DIGIT_TRIP;
    scale.digit = counter;
    scale.count = INFINITY;
    add_term(sum, scale);
}

static void add_scaled(Prover *prover, Sum *sum, Summand scale, Lane lane)
{
    const Kernel *kernel = prover->uniformity->kernel;
    const Value *value = lane.value;
    bool is_word = value->type->scalar == SCALAR_INT || value->type->scalar == SCALAR_UINT;
    sum->has_failed |= --prover->steps_left < 0 || !is_word || llabs(scale.factor) > LARGEST_FACTOR;
    int64_t number = 0;
    if (sum->has_failed || !scale.factor || add_arithmetic(prover, sum, scale, lane))
        return;
    if (value->kind == VALUE_PARAM && value->region->owner && !value->index) {
        add_counter(prover, sum, scale, lane);
        return;
    }
    Range range = number_in_lane(prover->uniformity->kernel, lane, &number) ? (Range){(double)number, (double)number}
                                                                            : range_of(value);
    ThreadRole role = role_of(kernel, value);
    bool is_uniform = is_symbol(prover, lane);
    if (!role && !scale.symbols[0].value && range.high - range.low < (is_uniform ? 1 : WIDEST_OFFSET)) {
        add_offset(sum, scale.factor, (int64_t)range.low, (int64_t)range.high);
        return;
    }
    if (is_uniform) {
        scale_by(prover, sum, &scale, lane);
    } else {
        scale.kind = role ? DIGIT_THREAD : DIGIT_OTHER;
        scale.digit = lane;
        scale.count = coordinate_count(kernel, role, lane.index);
    }
    if (scale.factor)
        add_term(sum, scale);
}

static Sum sum_of(Prover *prover, const Value *value, uint32_t lane)
{
    Sum sum = {0};
    prover->steps_left = MOST_STEPS;
    add_scaled(prover, &sum, (Summand){.factor = 1}, lane_source((Lane){value, lane}));
    return sum;
}

static void add_comparison(Prover *prover, Facts *facts, Op test, Lane left, Lane right)
{
    if (!is_symbol(prover, lane_source(right)) || (test != OP_LESS && test != OP_LESS_EQUAL && test != OP_EQUAL))
        return;
    Fact fact = {sum_of(prover, left.value, left.index), sum_of(prover, right.value, right.index), test == OP_EQUAL,
                 scalar_is_unsigned(left.value->type->scalar)};
    /* An unsigned `size - 1` is no bound where the size is 0. */
    bool may_wrap = !fact.is_equality && fact.is_unsigned && fact.right.offset.low < 0;
    fact.right.offset.low += test == OP_LESS_EQUAL;
    if (!fact.left.has_failed && !fact.right.has_failed && !fact.left.offset.step && !may_wrap)
        PUSH(prover->arena, *facts, fact);
}

static Op mirrored(Op test)
{
    return test == OP_GREATER ? OP_LESS : test == OP_GREATER_EQUAL ? OP_LESS_EQUAL : test == OP_EQUAL ? test : OP_COUNT;
}

static Facts facts_at(Prover *prover, const Inst *inst)
{
    Facts facts = {0};
    LaneTests known = comparisons_at(prover->arena, inst);
    FOR_EACH (i, known) {
        LaneTest comparison = known.items[i];
        if (!comparison.right.value)
            continue;
        add_comparison(prover, &facts, comparison.test, comparison.left, comparison.right);
        add_comparison(prover, &facts, mirrored(comparison.test), comparison.right, comparison.left);
    }
    return facts;
}

static bool is_same_fact(const Fact *a, const Fact *b)
{
    return a->is_equality == b->is_equality && a->is_unsigned == b->is_unsigned &&
           a->left.offset.low == b->left.offset.low && a->right.offset.low == b->right.offset.low &&
           have_same_terms(&a->left, &b->left) && have_same_terms(&a->right, &b->right);
}

static Facts common_facts(Prover *prover, IndexedUses uses)
{
    Facts common = facts_at(prover, uses.items[0].inst);
    for (size_t i = 1; i < uses.count && common.count; i++) {
        if (uses.items[i].inst->parent == uses.items[i - 1].inst->parent)
            continue;
        Facts own = facts_at(prover, uses.items[i].inst);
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

/* Whether the fact proves `0 <= terms < right - offset`. */
static bool is_bound(const Fact *fact)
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

/* How far apart two values of the sum can be. */
static double span_of(const Sum *sum, Facts facts)
{
    double span = 0;
    for (size_t i = 0; i < sum->count; i++) {
        Sum digit = {.terms = {sum->terms[i]}, .count = 1};
        digit.terms[0].factor = 1;
        bool is_bare = sum->count == 1 && sum->terms[0].factor == 1;
        span += sum->terms[i].symbols[0].value ? INFINITY
                : is_bare                      ? sum->terms[0].count - 1
                                               : fabs((double)sum->terms[i].factor) * span_of(&digit, facts);
    }
    FOR_EACH (i, facts) {
        const Fact *fact = &facts.items[i];
        if (!fact->right.count && is_bound(fact) && have_same_terms(&fact->left, sum))
            span = fmin(span, (double)(fact->right.offset.low - fact->left.offset.low - 1));
    }
    return span;
}

/* Writes `sum` as `high * radix + low`. False if that leaves either with no digit. */
static bool split(const Sum *sum, const Summand *radix, Sum *high, Sum *low)
{
    *high = *low = (Sum){0};
    for (size_t i = 0; i < sum->count; i++) {
        Summand term = sum->terms[i];
        if (term.factor % radix->factor == 0 && remove_symbols(&term, radix)) {
            term.factor /= radix->factor;
            high->terms[high->count++] = term;
        } else {
            low->terms[low->count++] = sum->terms[i];
        }
    }
    return high->count && low->count;
}

/* The axes that can be told from the value of `sum`, all of whose terms have digits. */
static unsigned decode(const Prover *prover, const Sum *sum, Facts facts)
{
    const Summand *first = &sum->terms[0];
    if (sum->count == 1 && first->kind == DIGIT_THREAD && !first->symbols[0].value)
        return axes_of_role(role_of(prover->uniformity->kernel, first->digit.value), first->digit.index);
    Sum high, low;
    for (size_t i = 0; i < sum->count; i++) {
        Summand radix = {.factor = llabs(sum->terms[i].factor)};
        if (split(sum, &radix, &high, &low) && span_of(&low, facts) < (double)radix.factor)
            return decode(prover, &high, facts) | decode(prover, &low, facts);
    }
    FOR_EACH (i, facts) {
        const Fact *fact = &facts.items[i];
        const Summand *radix = &fact->right.terms[0];
        if (fact->right.count == 1 && is_bound(fact) && fact->right.offset.low <= fact->left.offset.low &&
            split(sum, radix, &high, &low) && have_same_terms(&fact->left, &low))
            return decode(prover, &high, facts) | decode(prover, &low, facts);
    }
    return 0;
}

static unsigned decode_digits(const Prover *prover, const Sum *sum, Facts facts)
{
    Sum digits = {0};
    for (size_t i = 0; i < sum->count; i++)
        if (sum->terms[i].kind != DIGIT_ONE)
            add_term(&digits, sum->terms[i]);
    Offset offset = sum->offset;
    if (offset.step)
        add_term(&digits, (Summand){offset.step, .kind = DIGIT_OFFSET,
                                    .count = (double)(offset.high - offset.low) / (double)offset.step + 1});
    return digits.has_failed ? 0 : decode(prover, &digits, facts);
}

static unsigned decode_step(Prover *prover, IndexedUses uses, size_t step, uint32_t lane, Facts facts)
{
    Sum all = {0};
    FOR_EACH (i, uses) {
        IndexedUse use = uses.items[i];
        if (step >= use.path.count || lane >= use.path.items[step]->type->count)
            return 0;
        Sum own = sum_of(prover, use.path.items[step], lane);
        if (use.bytes)
            add_offset(&own, 1, 0, use.bytes - 1);
        if (!i)
            all = own;
        if (!have_same_terms(&own, &all))
            return 0;
        Offset *offset = &all.offset;
        offset->step = common_divisor(common_divisor(offset->step, own.offset.step), own.offset.low - offset->low);
        offset->low = own.offset.low < offset->low ? own.offset.low : offset->low;
        offset->high = own.offset.high > offset->high ? own.offset.high : offset->high;
    }
    return decode_digits(prover, &all, facts);
}

unsigned axes_told_apart(const Uniformity *uniformity, IndexedUses uses)
{
    Prover prover = {uniformity, arena_create_under(table_arena(&uniformity->values)), 0};
    Facts facts = common_facts(&prover, uses);
    unsigned axes = 0;
    FOR_EACH (i, facts)
        if (facts.items[i].is_equality)
            axes |= decode_digits(&prover, &facts.items[i].left, facts);
    Values path = uses.items[0].path;
    FOR_EACH (step, path)
        for (uint32_t lane = 0; lane < path.items[step]->type->count; lane++)
            axes |= decode_step(&prover, uses, step, lane, facts);
    arena_destroy(prover.arena);
    return axes;
}
