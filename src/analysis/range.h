/* What a short look back through a value's operands proves about it. */
#ifndef DSHADE_ANALYSIS_RANGE_H
#define DSHADE_ANALYSIS_RANGE_H

#include "ir/ir.h"

/* Holds for every lane that is not a NaN, however the target rounds. The ends may be infinite. */
typedef struct Range {
    double low, high;
} Range;

Range range_of(const Value *value);
/* Neither infinite nor a NaN, whatever the inputs. */
bool is_always_finite(const Value *value);
/* Of a vector: whether some lane is sure to be far enough from 0 for its square to be so too. */
bool has_length(const Value *value);

/* Whether the counter may pass the end of its type, and the loop still end. The loop must be complete. */
bool counter_may_wrap(const Inst *loop);
/* Infinite where there is no proven bound. */
double most_trips(const Inst *loop);
/* A bound on the trips of a loop that halves or doubles an integer until a test fails, as a reduction does; else
 * INFINITY. The trip that only makes the test counts too. */
double most_halvings(const Inst *loop);
bool runs_at_least_once(const Inst *loop);

#endif
