/* Which parts of a function's signature carry gradients in the derivatives that users call. */
#ifndef DSHADE_IR_SIGNATURE_H
#define DSHADE_IR_SIGNATURE_H

#include "ir/ir.h"

bool kind_is_paired(DerivativeKind kind);
bool kind_is_backward(DerivativeKind kind);

/* NULL where that kind of derivative takes or gives no gradient for it. */
const Type *param_differential(Module *module, const Function *primal, size_t index, DerivativeKind kind);
const Type *result_differential(Module *module, const Function *primal, DerivativeKind kind);

Param tangent_param(Module *module, Name primal, const Type *differential, Direction direction);
/* Which way a gradient goes, for a tangent that goes this way. */
Direction transposed_direction(Direction direction);

/* A new function with the signature of that derivative. See also module_derivative. */
Function *declare_derivative(Module *module, Function *primal, DerivativeKind kind);

#endif
