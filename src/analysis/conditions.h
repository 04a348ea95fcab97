/* What the conditions around an instruction say. */
#ifndef DSHADE_ANALYSIS_CONDITIONS_H
#define DSHADE_ANALYSIS_CONDITIONS_H

#include "analysis/threads.h"

/* `left test right`, of integers. Any other condition has no `right`, and is true for OP_EQUAL and else false. */
typedef struct LaneTest {
    Op test;
    Lane left, right;
} LaneTest;
typedef VEC(LaneTest) LaneTests;

/* All that hold wherever `inst` runs, by the IFs and the loops around it. */
LaneTests comparisons_at(Arena *arena, const Inst *inst);
/* Whether the two are computed in the same way from the same values. */
bool is_same_lane(Lane a, Lane b);

#endif
