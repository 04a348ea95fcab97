/* The builder's rewrites. Each gives the value that the operation is equal to, or NULL to have it built as it is. */
#ifndef DSHADE_IR_FOLD_H
#define DSHADE_IR_FOLD_H

#include "ir/build.h"

Value *fold_arithmetic(Builder *builder, Op op, const Type *type, Values operands);
Value *fold_composite(Builder *builder, Op op, const Type *type, Values operands, Lanes lanes);

/* The scalar in every place of `value`, or NULL. */
Value *uniform_scalar(Module *module, Value *value);

/* The integer comparison that holds where `op` does not; OP_COUNT for any other operation. */
Op opposite_test(Op op);

/* A struct that is handled field by field, so that each field has its own activity and lifetime. */
bool is_split_struct(const Type *type);

#endif
