/* Indices as polynomials in unknown integers, and proofs of how two of them compare.
 *
 * The proofs are in whole numbers. They take it that arithmetic on indices may fall below 0, but never passes the top
 * of its 32 bits. What is not proven gives false. */
#ifndef DSHADE_KERNEL_INPLACE_POLYNOMIALS_H
#define DSHADE_KERNEL_INPLACE_POLYNOMIALS_H

#include "analysis/conditions.h"
#include "analysis/induction.h"
#include "analysis/uniformity.h"
#include "ir/clone.h"

enum { HIGHEST_DEGREE = 4, MOST_MONOMIALS = 16 };

typedef enum UnknownKind {
    UNKNOWN_VALUE,
    UNKNOWN_TRIP, /* how many trips the loop has made whose counter is the lane */
    UNKNOWN_GAP,  /* any number from 0 on, which no value holds */
} UnknownKind;

typedef struct Unknown {
    UnknownKind kind;
    Lane lane;
    bool is_other;   /* it is the value on another trip, or in another thread */
    bool is_natural; /* it is never below 0 */
} Unknown;

typedef struct Monomial {
    int64_t factor;
    uint16_t unknowns[HIGHEST_DEGREE]; /* their numbers, from 1 on and the highest first; then zeros */
} Monomial;

typedef struct Polynomial {
    Monomial terms[MOST_MONOMIALS];
    size_t count;
    bool has_failed; /* it grew too large, and proves nothing */
} Polynomial;

/* Each of these is known not to be below 0. */
typedef VEC(Polynomial) Inequalities;

/* The unknowns and the facts of one question. */
typedef struct Algebra {
    Arena *arena;
    const Uniformity *uniformity;
    VEC(Unknown) unknowns;
    Inequalities facts, bounds; /* a caller may take facts back; bounds always hold */
    Table known;                /* value → the Polynomial that it was built from */
    int steps_left;
} Algebra;

typedef enum Who { WHO_SELF, WHO_GROUP_MATE, WHO_ANY_THREAD } Who;

/* Whose values are meant, and on which trip. All zeros stand for those that the thread in hand has now. */
typedef struct Viewpoint {
    Who who;
    const Inst *loop;       /* the values in it are those of other trips; may be NULL */
    const Polynomial *trip; /* of that loop; NULL for any */
    const Cloner *cloner;   /* says what stands for the values from outside that loop; may be NULL */
} Viewpoint;

/* polynomials.c */
Algebra algebra_in(Arena *arena, const Uniformity *uniformity);
Polynomial number_polynomial(int64_t number);
/* `a + times * b` */
Polynomial plus(Polynomial a, int64_t times, Polynomial b);
Polynomial product(Polynomial a, Polynomial b);
/* The terms of `a` that `divisor` divides, divided by it. The others go to `rest`, which may be NULL. */
Polynomial quotient(Polynomial a, Monomial divisor, Polynomial *rest);
bool is_zero_polynomial(Polynomial a);
const Unknown *unknown_in(const Algebra *algebra, const Monomial *term, int place);
Polynomial unknown_polynomial(Algebra *algebra, Unknown unknown);
/* The number of the trip that the thread in hand is on. */
Polynomial current_trip(Algebra *algebra, const Inst *loop);
/* The trip that lies some number of trips, at least one, after that trip or before it. */
Polynomial trip_beyond(Algebra *algebra, Polynomial trip, bool is_later);
Polynomial polynomial_of(Algebra *algebra, Viewpoint view, Lane lane);

/* inequalities.c */
bool is_never_negative(Algebra *algebra, Polynomial a);
bool is_never_zero(Algebra *algebra, Polynomial a);
/* Whether the facts rule out that `a` is 0 or more. */
bool is_contradicted(Algebra *algebra, Polynomial a);
/* Whether they rule out one of themselves, from number `first` on. */
bool has_contradiction(Algebra *algebra, size_t first);
/* Adds the facts that hold wherever `inst` runs. */
void assume_reached(Algebra *algebra, Viewpoint view, const Inst *inst);
bool is_proven(Algebra *algebra, Viewpoint view, Lane condition, bool truth);
bool is_comparison_proven(Algebra *algebra, Viewpoint view, LaneTest comparison);

#endif
