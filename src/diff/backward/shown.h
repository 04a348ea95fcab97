/* The values whose NaN or infinity would show in the function's result. Nothing keeps such a one from the result, and
 * nothing absorbs it, so a product with it is owed no guard. */
#ifndef DSHADE_DIFF_BACKWARD_SHOWN_H
#define DSHADE_DIFF_BACKWARD_SHOWN_H

#include "ir/ir.h"

typedef struct Shown {
    Table facts;
    bool counts_stores; /* what a kernel stores to a resource counts as a result */
} Shown;

/* `outputs` are the yields of `body` that the callers use as they are. */
Shown find_shown(Arena *arena, const Region *body, Values outputs, bool counts_stores);
/* Whether the value is finite wherever `region` runs and the result is finite. */
bool is_shown(const Shown *shown, const Value *value, const Region *region);

#endif
