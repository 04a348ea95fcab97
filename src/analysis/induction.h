/* What stays the same from one trip of a loop to the next, and what changes by equal steps. */
#ifndef DSHADE_ANALYSIS_INDUCTION_H
#define DSHADE_ANALYSIS_INDUCTION_H

#include "ir/ir.h"

/* Whether pure operations give `value` from what lies outside `region`, and from `given`, which may be NULL. */
bool can_copy_out(const Value *value, const Region *region, const Value *given);
/* The instruction by which each trip that goes on adds the same to a carried integer, or subtracts it; else NULL. */
const Inst *increment_of(const Value *carried);

#endif
