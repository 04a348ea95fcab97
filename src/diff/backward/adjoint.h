/* The gradients that a backward sweep has collected so far.
 *
 * The terms that one statement gives to a variable wait until the statement ends. Then they are added up, in one
 * assignment to that variable's gradient. */
#ifndef DSHADE_DIFF_BACKWARD_ADJOINT_H
#define DSHADE_DIFF_BACKWARD_ADJOINT_H

#include "diff/backward/term.h"

typedef struct Adjoints {
    Builder *builder;
    const Marks *scattered; /* each tangent that is used in more than one statement */
    Table gradients;        /* by tangent */
    Values known;           /* each tangent that has been in that table */
    Values waiting;         /* the tangents that the statement in hand has given terms to */
    Statement *statement;   /* the builder's, when it did */
    Map unused;             /* by Param: the last variable that a call has put a gradient in which nothing wants */
} Adjoints;

Adjoints adjoints_for(Builder *builder, const Marks *scattered);

/* `term.lanes` may be in any order, but each only once. */
void add_term(Adjoints *adjoints, const Value *tangent, Term term);
/* Likewise, but where the tangent has no gradient yet, `whole` becomes that as it is. It has all lanes and no gate. Its
 * `stale` lanes are empty, though they are not 0 yet. */
void hand_over(Adjoints *adjoints, const Value *tangent, Term whole, unsigned stale);
/* Makes the assignments of the statement in hand. */
void end_statement(Adjoints *adjoints);

bool has_gradient(const Adjoints *adjoints, const Value *tangent);
/* The sum of its terms, which it keeps. It must have a gradient. */
Term *gradient_of(Adjoints *adjoints, const Value *tangent);

/* These leave the tangent with no gradient. */
Terms take_terms(Adjoints *adjoints, const Value *tangent);
/* Their sum, over the lanes that have any; with no value where there is none. */
Term take_sum(Adjoints *adjoints, const Value *tangent);
/* Their sum, with all lanes and no gate. */
Term take_whole(Adjoints *adjoints, const Value *tangent);
/* Likewise, with a mask that is about the empty lanes too. */
Term take_filled(Adjoints *adjoints, const Value *tangent);

/* What earlier statements have given it, with all lanes and no gate, to be added to in place; or a zero. */
Term take_accumulator(Adjoints *adjoints, const Value *tangent);
/* Gives it back. */
void put_accumulator(Adjoints *adjoints, const Value *tangent, Term whole);

#endif
