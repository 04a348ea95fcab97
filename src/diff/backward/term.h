/* One term of a gradient.
 *
 * Terms for different lanes of a vector stay apart, so that lanes which get nothing cost nothing. A term also knows
 * whether a branch may have masked it to 0: such a term, times a NaN that the branch kept from the result, must stay 0.
 * Where no `if` sees to that, a guard does, which waits until the end of the chain of products. */
#ifndef DSHADE_DIFF_BACKWARD_TERM_H
#define DSHADE_DIFF_BACKWARD_TERM_H

#include "ir/build.h"

/* Why a gradient may be 0 where its value is not finite. A larger mask needs more guards. */
typedef enum Mask {
    MASK_NONE = 0,
    MASK_UNEVEN = 1, /* a bit that may join any of the next: it may hold for some lanes and not for others */
    /* The function is flat where a value has overflowed, as 1 / (1 + x * x * x) is. That takes no guard, since such
     * factors are capped. This bit too may join those that follow. */
    MASK_ABSORBED = 2,
    MASK_LANES = 4,  /* nothing reads some lanes of a vector: guarded like the next, but only in lanewise products */
    MASK_UNUSED = 8, /* a cell or a last trip that nothing reads: guarded against the NaNs that the function makes */
    MASK_SKIPPED = MASK_UNUSED | MASK_ABSORBED, /* a trip whose value is left behind, or an absorbed pole */
    MASK_BRANCH = 14,                           /* a side that was not taken: guarded against all */
    MASK_ABSENT = 16,                           /* nothing has been added yet */
} Mask;

typedef struct Term {
    Value *value;
    Value *gate; /* where this is 0, so is the term, whatever `value` holds; NULL if `value` is right as it is */
    Mask mask;
    Lanes lanes;     /* of the vector that it is a term for, in rising order; none for all */
    uint8_t empty;   /* of one with all lanes: a bit for each that has got nothing, and that `mask` is not about */
    bool is_coarse;  /* the gate is shut only where all lanes of a gradient are 0, though some may be masked alone */
    bool is_checked; /* no `if` is called for around what follows from it */
} Term;

typedef VEC(Term) Terms;

/* The mask of the sum of two terms for a value of that type. */
Mask sum_mask(const Type *type, Mask a, Mask b);
Mask stronger_mask(Mask a, Mask b);
/* `mask`, for a reason that each lane or cell of that type has by itself. */
Mask lanewise_mask(const Type *type, Mask mask);

/* A bit for each. */
unsigned lane_set(Lanes lanes);
Lanes lanes_in(unsigned set);
Lanes lanes_of(Term term);

Term without_gate(Builder *builder, Term term);
/* The same term for a vector of that type: with its lanes in order, and with none if it has them all. */
Term normalized_term(Builder *builder, const Type *type, Term term);
/* With all lanes, or with just those that are not empty. */
Term widened_term(Builder *builder, const Type *type, Term term);
Term narrowed_term(Builder *builder, Term term);
/* The part of a term that is for `lanes` of its vector, which become lanes 0, 1, ... of another. */
Term term_in_lanes(Builder *builder, Term term, Lanes lanes);
/* `sum`, which is what two terms with all lanes and no gates add up to. */
Term summed_term(Value *sum, Term a, Term b);

/* The sum of terms that have the same lanes and gate, for each such kind. Shared factors are collected. */
Terms collect_terms(Builder *builder, Terms terms);
/* The sum of them all, for a value of that type. There must be one at least. */
Term sum_of_terms(Builder *builder, const Type *type, Terms terms);

/* `value op factor`, with any doubling, halving or sign in front, where a sum can collect it. */
Value *build_scaled(Builder *builder, Op op, Value *value, Value *factor);
/* Likewise, a scalar in each place of that type, and the sum of all places. */
Value *build_spread(Builder *builder, const Type *type, Value *scalar);
Value *build_lane_sum(Builder *builder, Value *value);

/* Of any type that carries a gradient. */
Value *build_whole_sum(Builder *builder, Value *a, Value *b);
/* `whole`, with the term added in its lanes. */
Value *add_to_whole(Builder *builder, Value *whole, Term term);
/* A scalar that is 0 only where all of `value` is, and a NaN where any of it is. */
Value *build_magnitude(Builder *builder, Value *value);
Value *add_magnitude(Builder *builder, Value *sum, Value *value);

#endif
