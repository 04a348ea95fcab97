/* --check: holds both derivatives of a function against finite differences, in the IR's interpreter. */
#ifndef DSHADE_CHECK_CHECK_H
#define DSHADE_CHECK_CHECK_H

#include "ir/ir.h"

/* One --at or --range. */
typedef struct Placement {
    const char *name; /* an input or a part of one, such as `light.colour`; NULL for no one in particular */
    bool is_range;
    VEC(double) numbers; /* of a range, its two ends */
} Placement;

typedef struct CheckOptions {
    VEC(Placement) placements; /* a later one wins */
    size_t points;             /* 0 for a number that suits the function's cost */
    uint64_t seed;
    size_t seconds; /* that one dispatch of an entry point may take */
} CheckOptions;

/* Adds to module->requested what check_derivatives needs from `differentiate`. */
void request_derivatives(Module *module, Functions functions);

/* Reports an error for each function that fails, and gives a summary of each that passes. */
Text check_derivatives(Module *module, Functions functions, const CheckOptions *options, Language language);

#endif
