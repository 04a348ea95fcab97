/* The gradients that a backward sweep has collected so far.
 *
 * A gradient is a sum of terms. Terms for different lanes of a vector stay apart, so that lanes which get nothing cost
 * nothing. A term also knows whether a branch may have masked it to 0: such a term, times a NaN that the branch kept
 * from the result, must stay 0. The guard for that waits until the end of the chain of products. */
#ifndef DSHADE_DIFF_BACKWARD_ADJOINT_H
#define DSHADE_DIFF_BACKWARD_ADJOINT_H

#include "ir/build.h"

/* Why a gradient may be 0 where its value is not finite. */
typedef enum Mask {
    MASK_NONE = 0,
    /* A bit that may join each of the next two: the function is flat where a plain product has overflowed, as
     * 1 / (1 + x * x * x) is. That takes no guard, since such factors are capped. */
    MASK_ABSORBED = 1,
    MASK_LANES = 2,  /* nothing reads some lanes of a vector: guarded like the next, but only in lanewise products */
    MASK_UNUSED = 4, /* a cell or a last trip that nothing reads: guarded against the NaNs that the function makes */
    MASK_SKIPPED = MASK_UNUSED | MASK_ABSORBED, /* a trip whose value is left behind, or an absorbed exponential */
    MASK_BRANCH = 7,                            /* a side that was not taken: guarded against all */
    MASK_ABSENT = 8,                            /* nothing has been added yet */
} Mask;

typedef struct Term {
    Value *value;
    Value *gate; /* where this is 0, so is the term, whatever `value` holds; NULL if `value` is right as it is */
    Lanes lanes; /* of the vector that it is a term for, in rising order; none for all */
    Mask mask;
    bool is_coarse; /* the gate is shut only where all lanes of a gradient are 0, though some may be masked alone */
} Term;

typedef VEC(Term) Terms;

typedef struct Adjoints {
    Builder *builder;
    Table terms; /* by tangent */
} Adjoints;

Adjoints adjoints_for(Builder *builder);

/* `term.lanes` may be in any order, but each only once. */
void add_term(Adjoints *adjoints, const Value *tangent, Term term);

/* These leave the tangent with no terms. */
Terms take_terms(Adjoints *adjoints, const Value *tangent);
/* Their sum, over the lanes that have any; with no value where there is none. */
Term take_sum(Adjoints *adjoints, const Value *tangent);
/* Their sum, with all lanes and no gate. Lanes with no term have at least the mask `empty`. */
Term take_whole(Adjoints *adjoints, const Value *tangent, Mask empty);
/* The term for all lanes that others can be added to in place, or a zero. */
Term take_accumulator(Adjoints *adjoints, const Value *tangent);

Term without_gate(Builder *builder, Term term);
/* The part of a term that is for `lanes` of its vector, which become lanes 0, 1, ... of another. */
Term term_in_lanes(Builder *builder, Term term, Lanes lanes);
Lanes lanes_of(Term term);

/* The mask of the sum of two terms for a value of that type. */
Mask sum_mask(const Type *type, Mask a, Mask b);
Mask stronger_mask(Mask a, Mask b);

/* Of any type that carries a gradient. */
Value *build_whole_sum(Builder *builder, Value *a, Value *b);
/* A scalar that is 0 only where all of `value` is, and a NaN where any of it is. */
Value *build_magnitude(Builder *builder, Value *value);
Value *add_magnitude(Builder *builder, Value *sum, Value *value);
/* Of a numeric type. */
Value *build_sum_of_places(Builder *builder, Value *value);

#endif
