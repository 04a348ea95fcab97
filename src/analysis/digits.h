/* An index as a sum of digits, each times a number and perhaps times uniforms: `y * width + x`. With it come the facts
 * that the conditions around its uses give, such as `x < width`. */
#ifndef DSHADE_ANALYSIS_DIGITS_H
#define DSHADE_ANALYSIS_DIGITS_H

#include "analysis/uniformity.h"

enum { MOST_TERMS = 12, MOST_SYMBOLS = 3 };
/* In an index, a larger factor is that of a hash, which is meant to wrap. */
enum { LARGEST_FACTOR = 1 << 24 };

typedef struct IndexedUse {
    const Inst *inst;
    Values path;
    uint32_t bytes; /* that it spans from its offset, in a byte-address buffer; else 0 */
} IndexedUse;
typedef VEC(IndexedUse) IndexedUses;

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
    bool is_inclusive; /* the source has `<=`, so the 1 that was added to the right side may make that wrap */
} Fact;
typedef VEC(Fact) Facts;

/* A term with few values can be an offset, which lets indices that differ in it compare, or a digit, which a fact can
 * bound. Neither reading proves all that the other does. */
typedef struct DigitReader {
    const Uniformity *uniformity;
    Arena *arena;
    bool prefers_digits;
    bool had_a_choice; /* the other preference would have read something otherwise */
    int steps_left;
} DigitReader;

/* Never negative; 0 only where both are. */
int64_t common_divisor(int64_t a, int64_t b);

Sum sum_of(DigitReader *reader, Lane lane);
/* The terms that can differ, in one lane of one step of all the uses' paths. It fails unless those have the same. */
Sum common_digits(DigitReader *reader, IndexedUses uses, size_t step, uint32_t lane);
/* The terms of `sum` that can differ, with its offset as one more. */
Sum digits_of(const Sum *sum);
/* Those that hold at all of the uses. */
Facts common_facts(DigitReader *reader, IndexedUses uses);
/* Whether the fact proves `0 <= terms < right - offset`. */
bool is_upper_bound(const Fact *fact);

bool has_same_digit(const Summand *a, const Summand *b);
bool have_same_terms(const Sum *a, const Sum *b);
/* Divides `term` by the number and the symbols of `divisor`. False, and `term` is of no use, if it is no multiple. */
bool divide_term(Summand *term, const Summand *divisor);
/* The axes that a digit tells. */
unsigned axes_of_digit(const Kernel *kernel, const Summand *term);

#endif
