/* Integers that are fixed only once the host has set the specialization constants: the lengths of some arrays, and the
 * size of some groups. Unlike a value, a formula belongs to no body. */
#ifndef DSHADE_IR_FORMULA_H
#define DSHADE_IR_FORMULA_H

#include "ir/build.h"

typedef enum FormulaKind {
    FORMULA_NUMBER,
    FORMULA_GIVEN,     /* by the host, as specialization constant `id` */
    FORMULA_NAME,      /* `global`, which has a formula */
    FORMULA_GROUP,     /* lane `id` of `global`, which is gl_WorkGroupSize */
    FORMULA_OPERATION, /* one that both GLSL and SPIR-V allow on such constants */
} FormulaKind;

struct Formula {
    FormulaKind kind;
    const Type *type; /* int, uint or bool */
    int64_t usual;    /* what it comes to if the host sets nothing */
    uint32_t id;
    Global *global;
    Op op;
    const Formula *operands[3];
};

const Formula *formula_create(Module *module, Formula formula);
const Formula *formula_uint(Module *module, uint32_t usual);
/* Of two uints. Numbers are folded. */
const Formula *formula2(Module *module, Op op, const Formula *a, const Formula *b);
/* NULL unless it follows from specialization constants and numbers alone. */
const Formula *formula_of(Module *module, const Value *value, const Formula *const group_size[3]);
Value *build_formula(Builder *builder, const Formula *formula);
/* In the syntax that both languages share. */
const char *formula_text(Arena *arena, const Formula *formula);

/* GLSL takes two such arrays for one type only if a single name gives both lengths. So where the formula is more than a
 * name, the output gets a constant like `stem` for it. */
Global *constant_for(Module *module, const Formula *formula, const char *stem);
const Type *array_of_formula(Module *module, const Type *element, const Formula *length, const char *stem);
/* As a uint. */
const Formula *length_formula(Module *module, const Type *array);
/* As an int. A loop over an array must end at this, and not at its `count`. */
Value *build_length(Builder *builder, const Type *array);

#endif
