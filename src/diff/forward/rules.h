/* The forward rule of each operation. */
#ifndef DSHADE_DIFF_FORWARD_RULES_H
#define DSHADE_DIFF_FORWARD_RULES_H

#include "diff/forward/flow.h"

typedef struct Dual {
    Value *value;
    Value *tangent; /* NULL for a type that carries no gradient */
    unsigned taint;
} Dual;

typedef VEC(Dual) Duals;

/* The tangent of `result`, which `inst` gives for the operands `x`. */
Value *tangent_of(Builder *builder, Mode mode, const Inst *inst, const Dual *x, Value *result);

/* Twice the MUL or DOT of the two: the tangent of a square. */
Value *twice_product(Builder *builder, Op op, Value *tangent, Value *factor);

/* The same as tangent_of, for the operations that put composites together and take them apart. */
Value *composite_tangent(Builder *builder, const Inst *inst, const Dual *x);

#endif
