/* Compares a function's derivatives with finite differences, at one point. */
#ifndef DSHADE_CHECK_COMPARE_H
#define DSHADE_CHECK_COMPARE_H

#include "check/subject.h"

typedef enum Outcome {
    OUTCOME_COMPARED,
    OUTCOME_NOT_FINITE, /* these five are of the function itself, and say nothing of its derivatives */
    OUTCOME_UNDEFINED,
    OUTCOME_DISCARDED,
    OUTCOME_TOO_LONG,
    OUTCOME_ROUNDING,
    OUTCOME_FAULT,
    OUTCOME_ERROR, /* which has been reported */
    OUTCOMES
} Outcome;

/* Counts of a Jacobian's entries. */
typedef struct Tally {
    size_t agreed, agreed_on_zero;
    size_t kinks;           /* the function takes another path on one side, however near */
    size_t unresolved;      /* the differences never settle */
    const char *first_kink; /* the first of those kinks, in words */
} Tally;

typedef struct Fault {
    Way way;
    double number;          /* the wrong one */
    bool is_hidden_by_kink; /* the function is smooth, but takes another path at the point than around it */
    const char *what;       /* "the slope of result.x along a.y is 2, but finite differences give 3" */
} Fault;

typedef struct Comparer Comparer;

Comparer *comparer_create(Subject *subject);

/* Of a large Jacobian, each call takes another block. */
Outcome compare_at(Comparer *comparer, const Number *inputs, Tally *tally, Fault *fault);

/* How many calls it takes to see each entry once. */
size_t block_count(const Comparer *comparer);

#endif
