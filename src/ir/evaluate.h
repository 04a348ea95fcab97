/* Arithmetic on single numbers, in double precision. */
#ifndef DSHADE_IR_EVALUATE_H
#define DSHADE_IR_EVALUATE_H

#include "ir/ir.h"

/* `integer` as that scalar holds it. */
int64_t wrap_integer(Scalar scalar, int64_t integer);

Number convert_number(Scalar from, Scalar to, Number number);

/* One lane of an operation that every GPU computes alike. False for other operations, and where the result is
 * undefined. `scalar` is that of the operands. */
bool evaluate_exact(Op op, Scalar scalar, const Number *operands, Number *result);

#endif
