/* What is done with the operands of an expression: reading, storing, converting and combining them. */
#ifndef DSHADE_FRONT_LOWER_OPERANDS_H
#define DSHADE_FRONT_LOWER_OPERANDS_H

#include "front/lower/lower.h"

/* operands.c */
Operand of_value(Value *value, uint32_t token);
Operand of_place(Value *place, const Type *type, uint32_t token);
Operand of_nothing(Front *front, uint32_t token);
/* Gives what is built next the place of `token`. */
Builder *builder_on(Front *front, uint32_t token);
bool is_assignable(Operand operand);
Operand this_object(Front *front, uint32_t token);
Value *load(Front *front, Operand operand);
/* The same, with its value read now. */
Operand loaded(Front *front, Operand operand);
void store(Front *front, Operand target, Value *value);
void note_write(Front *front, Operand target);
Operand member_of(Front *front, Operand whole, Name name, uint32_t token);
Operand element_of(Front *front, Operand whole, Operand index);
Value *detached(Front *front, Value *value);

/* convert.c */
#define NO_CONVERSION UINT64_MAX
/* Below this, only a literal has taken its type. */
enum { COST_OF_CHANGE = 1 << 8 };
uint64_t conversion_cost(Front *front, Operand from, const Type *to);
Value *convert(Front *front, Operand from, const Type *to);
Value *cast(Front *front, Operand from, const Type *to);
/* In the same shape. */
Value *convert_scalar(Front *front, Operand from, Scalar scalar);
Value *as_condition(Front *front, Operand operand);
/* What all of these numeric operands are converted to. */
const Type *common_type(Front *front, const Operand *operands, size_t count);
/* To `type`, except that a scalar stays one, for the builder to spread. */
Value *convert_lanes(Front *front, Operand from, const Type *type);

/* construct.c */
/* A `type` of all the scalars in `pieces`, in order. An array's length may be left out. */
Value *assemble(Front *front, const Type *type, Operands pieces, bool may_drop, uint32_t token);
Value *fill(Front *front, const Type *type, Operand scalar);
Operand construct(Front *front, const Type *type, Operands arguments, uint32_t token);
/* With no `type`, the initializer's own. */
Value *lower_initializer(Front *front, const Type *type, const Expr *initializer);

/* operators.c */
Operand apply_binary(Front *front, Word word, Operand left, Operand right, uint32_t token);
Operand apply_unary(Front *front, Word word, Operand operand, uint32_t token);
/* As HLSL's mul. */
Value *multiply(Front *front, Operand left, Operand right, uint32_t token);

/* choices.c */
/* `left && right` or `left || right`. */
Operand lower_logic(Front *front, const Expr *expr, Operand left);
Operand lower_choice(Front *front, const Expr *expr);
Operand select_lanes(Front *front, Operand condition, Operand then, Operand otherwise);
bool short_circuits(const Front *front);

/* globals.c */
/* That of its initializer, in the current body. */
Value *first_value(Front *front, Decl *decl, bool wants_constant);

#endif
