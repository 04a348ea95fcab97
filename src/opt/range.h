/* What a short look back through a value's operands proves about it. */
#ifndef DSHADE_OPT_RANGE_H
#define DSHADE_OPT_RANGE_H

#include "ir/ir.h"

/* Holds for every lane that is not a NaN. The ends may be infinite. */
typedef struct Range {
    double low, high;
} Range;

Range range_of(const Value *value);

/* Infinite where there is no proven bound. */
double most_trips(const Inst *loop);
bool runs_at_least_once(const Inst *loop);

#endif
