/* Finds where a function's value jumps, by bisection in the interpreter. */
#ifndef DSHADE_CHECK_JUMPS_H
#define DSHADE_CHECK_JUMPS_H

#include "check/subject.h"

/* The function at one point. */
typedef struct Visit {
    Number *inputs, *outputs;
    uint64_t path;
} Visit;

/* Two points with a jump between them, and room to look between the two. */
typedef struct Straddle {
    Subject *subject;
    Visit ends[2], middle;
} Straddle;

Visit visit_create(const Subject *subject);
Straddle straddle_create(Subject *subject);

/* Whether the run ended well, with finite outputs. */
bool is_usable(const Subject *subject, Run run, const Number *outputs);

/* The largest difference between two rows of outputs. A NULL `b` stands for zeros. */
double change_between(const Subject *subject, const Number *a, const Number *b);

/* Narrows the inputs of the two ends, which the caller has filled, and tells whether a jump is left between them. */
bool close_in_on_jump(Straddle *straddle);

/* The first choice that the two ends make differently, or NULL. */
const Inst *parting_choice(Straddle *straddle);

#endif
