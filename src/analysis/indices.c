/* If the low digits of an index are known to stay below the factor that all the others share, it can be taken apart
 * again, like any number in a mixed radix. Two threads with one index then have the same digits, and so the same
 * coordinates.
 *
 * The proof is in whole numbers. It holds for 32-bit indices while those of one dispatch span less than 2^32, as the
 * elements of any buffer do. */
#include "analysis/indices.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/conditions.h"

typedef struct IndexDecoder {
    DigitReader reader;
    Facts facts;
    VEC(Lane) pieces; /* each quotient and remainder that has been told so far */
} IndexDecoder;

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
        if (!fact->right.count && is_upper_bound(fact) && have_same_terms(&fact->left, sum))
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
        if (divide_term(&term, radix))
            high->terms[high->count++] = term;
        else
            low->terms[low->count++] = sum->terms[i];
    }
    return high->count && low->count;
}

/* Likewise with the size of a group of one row for the radix, where the host sets that, and the thread for `low`. */
static bool splits_off_thread(const Kernel *kernel, const Sum *sum, Lane side, Sum *high, Sum *low)
{
    const Summand radix = {1, .symbols = {side}}, *thread = &low->terms[0];
    return side.value && !side.index && is_side_of_group(kernel, side.value) && kernel->size[1] == 1 &&
           kernel->size[2] == 1 && split(sum, &radix, high, low) && low->count == 1 && thread->factor == 1 &&
           !thread->symbols[0].value && axes_of_digit(kernel, thread) && !(axes_of_digit(kernel, thread) & OF_GROUPS);
}

static unsigned decode(IndexDecoder *decoder, const Sum *sum);

/* The number that a quotient, or else a remainder, is by; 0 if it is no such thing. */
static int64_t divisor_of(Lane piece, bool is_quotient)
{
    const Value *number = constant_of(operand_lane(piece, 1).value);
    Op op = number ? piece.value->inst->op : OP_COUNT;
    if (op == (is_quotient ? OP_DIV : OP_REM))
        return number->number.integer;
    if (op == OP_SHIFT_RIGHT && is_quotient)
        return (int64_t)1 << (number->number.integer & 31);
    bool is_mask = op == OP_BIT_AND && !is_quotient && !(number->number.integer & (number->number.integer + 1));
    return is_mask ? number->number.integer + 1 : 0;
}

/* Whether the two give back the number that they were both taken from, which must not be negative. */
static bool are_quotient_and_remainder(const Kernel *kernel, Lane quotient, Lane remainder)
{
    Lane whole = operand_lane(quotient, 0);
    bool are_unsigned = quotient.value->type->scalar == SCALAR_UINT && remainder.value->type->scalar == SCALAR_UINT;
    return (are_unsigned || role_of(kernel, whole.value)) && is_same_lane(whole, operand_lane(remainder, 0)) &&
           divisor_of(quotient, true) > 0 && divisor_of(quotient, true) == divisor_of(remainder, false);
}

/* A tile's row and column, as `group / 16` and `group % 16`, tell the group once both are known. */
static unsigned decode_piece(IndexDecoder *decoder, Lane piece)
{
    Op op = piece.value->kind == VALUE_RESULT ? piece.value->inst->op : OP_COUNT;
    if (op != OP_DIV && op != OP_REM && op != OP_SHIFT_RIGHT && op != OP_BIT_AND)
        return 0;
    const Kernel *kernel = decoder->reader.uniformity->kernel;
    PUSH(decoder->reader.arena, decoder->pieces, piece);
    FOR_EACH (i, decoder->pieces) {
        Lane other = decoder->pieces.items[i];
        if (are_quotient_and_remainder(kernel, piece, other) || are_quotient_and_remainder(kernel, other, piece)) {
            Sum whole = sum_of(&decoder->reader, operand_lane(piece, 0)), digits = digits_of(&whole);
            return decode(decoder, &digits);
        }
    }
    return 0;
}

/* The axes that can be told from the value of `sum`, all of whose terms have digits. */
static unsigned decode(IndexDecoder *decoder, const Sum *sum)
{
    const Summand *first = &sum->terms[0];
    if (sum->has_failed)
        return 0;
    if (sum->count == 1 && !first->symbols[0].value)
        return first->kind == DIGIT_OTHER ? decode_piece(decoder, first->digit)
                                          : axes_of_digit(decoder->reader.uniformity->kernel, first);
    Sum high, low;
    for (size_t i = 0; i < sum->count; i++) {
        Summand radix = {.factor = llabs(sum->terms[i].factor)};
        if ((split(sum, &radix, &high, &low) && span_of(&low, decoder->facts) < (double)radix.factor) ||
            splits_off_thread(decoder->reader.uniformity->kernel, sum, sum->terms[i].symbols[0], &high, &low))
            return decode(decoder, &high) | decode(decoder, &low);
    }
    FOR_EACH (i, decoder->facts) {
        const Fact *fact = &decoder->facts.items[i];
        const Summand *radix = &fact->right.terms[0];
        if (fact->right.count == 1 && is_upper_bound(fact) && fact->right.offset.low <= fact->left.offset.low &&
            split(sum, radix, &high, &low) && have_same_terms(&fact->left, &low))
            return decode(decoder, &high) | decode(decoder, &low);
    }
    return 0;
}

static unsigned decode_uses(IndexDecoder *decoder, IndexedUses uses)
{
    unsigned axes = 0;
    decoder->facts = common_facts(&decoder->reader, uses);
    FOR_EACH (i, decoder->facts) {
        Sum digits = digits_of(&decoder->facts.items[i].left);
        axes |= decoder->facts.items[i].is_equality ? decode(decoder, &digits) : 0;
    }
    Values path = uses.items[0].path;
    FOR_EACH (step, path)
        for (uint32_t lane = 0; lane < path.items[step]->type->count; lane++) {
            Sum digits = common_digits(&decoder->reader, uses, step, lane);
            axes |= decode(decoder, &digits);
        }
    return axes;
}

unsigned axes_told_apart(const Uniformity *uniformity, IndexedUses uses)
{
    IndexDecoder decoder = {.reader = {uniformity, .arena = arena_create_under(table_arena(&uniformity->values))}};
    unsigned axes = decode_uses(&decoder, uses);
    decoder.reader.prefers_digits = true;
    if (decoder.reader.had_a_choice)
        axes |= decode_uses(&decoder, uses);
    arena_destroy(decoder.reader.arena);
    return axes;
}
