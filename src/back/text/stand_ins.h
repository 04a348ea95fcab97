/* The helpers that stand in for operations which a language has no spelling for. */
#ifndef DSHADE_BACK_TEXT_STAND_INS_H
#define DSHADE_BACK_TEXT_STAND_INS_H

#include "ir/helper.h"

/* For GUARD and SELECT by lanes, CAP, SUM, OUTER, and DOT of matrices. STEP stands for (slope, product): a GUARD that
 * is shut where the slope has underflowed. */
Value *call_stand_in(Builder *builder, Op op, Values operands);

/* A small whole power as products, since `pow` takes no negative base; else NULL. */
Value *expand_power(Builder *builder, Value *base, const Value *exponent);

Value *lane_by_lane(Builder *builder, Op op, const Type *type, Values x);

#endif
