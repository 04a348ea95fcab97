/* The functions and variables of the language itself. */
#ifndef DSHADE_FRONT_LOWER_INTRINSICS_H
#define DSHADE_FRONT_LOWER_INTRINSICS_H

#include "front/lower/lower.h"

/* intrinsics.c, expansions.c, externals.c */
typedef Operand Expander(Front *front, const Operand *arguments, uint32_t token);

/* What the name of one of the language's functions stands for: a row of ir/built_in_table.h, which stays a call; or
 * else several operations; or else one. */
typedef struct Intrinsic {
    const BuiltInForm *form;
    BuiltIn built_in;
    Expander *expand;
    Op op;
    const struct Intrinsic *other; /* of the same name */
} Intrinsic;

void declare_built_ins(Front *front);
void declare_expansions(Front *front);
void declare_externals(Front *front);
/* A function that is lowered to operations. `letters` are as in a BuiltInForm. */
void add_lowered(Front *front, const char *name, const char *letters, Intrinsic intrinsic);
void add_intrinsic(Front *front, Intrinsic intrinsic);
/* The function of that name that takes so many arguments, or NULL. */
const Intrinsic *find_built_in(const Front *front, Name name, size_t count);
Operand apply_op(Front *front, Op op, const Operand *arguments, uint32_t token);
Operand call_built_in(Front *front, const Path *path, Operands arguments, bool no_diff);
/* A built-in as a Function, for a rule or an operator to apply to. */
Function *built_in_function(Front *front, const Path *path, Operands arguments);
/* The same Function each time for one name and one list of types. It is new where `result` is NULL. */
Function *declare_built_in(Front *front, const BuiltInForm *form, Name name, Operands arguments);
/* A built-in that stays a call. With no form, it takes the first that the language has. */
Function *external_function(Front *front, Intrinsic intrinsic, const Path *path, Operands arguments);
/* The object is the first argument. */
Operand call_resource_method(Front *front, const Path *path, Operands arguments, bool no_diff);
Operand length_of_buffer(Front *front, Operand array, uint32_t token);
/* To or from a buffer reference. */
Value *convert_address(Front *front, Operand from, const Type *to, uint32_t token);
/* gl_WorkGroupSize, as constants where the file gives it as numbers. */
Value *group_size_value(Front *front, uint32_t token);
/* gl_FragCoord and the like, or NULL. */
Global *built_in_global(Front *front, Name name, uint32_t token);

#endif
