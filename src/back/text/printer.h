/* Prints one function: expression.c its expressions, statement.c the rest. */
#ifndef DSHADE_BACK_TEXT_PRINTER_H
#define DSHADE_BACK_TEXT_PRINTER_H

#include "back/layout/layout.h"
#include "back/text/emitter.h"

/* Each Layout that is printed is the first field of one of these. */
typedef struct TextLayout {
    Layout layout;
    Emitter *emitter;
    const Statement *statement; /* that the expression in hand belongs to; may be NULL */
    bool is_in_operation;
    Map variable_names;            /* a set: each that the user gave to a value */
    VEC(const Literal *) literals; /* those that name a variable, which the function must declare */
    Table written_back; /* an output of a call → the INSERT or SET_LANES whose place is that call's argument */
    Marks unprinted;    /* each of those, and what reads that place */
} TextLayout;

static inline TextLayout *text_of(Layout *layout)
{
    return (TextLayout *)layout;
}

static inline Emitter *emitter_of(const Layout *layout)
{
    return ((const TextLayout *)layout)->emitter;
}

typedef enum Precedence {
    PRECEDENCE_ANY,
    PRECEDENCE_CHOICE,
    PRECEDENCE_OR,
    PRECEDENCE_AND,
    PRECEDENCE_BITS,
    PRECEDENCE_TEST,
    PRECEDENCE_SHIFT,
    PRECEDENCE_SUM,
    PRECEDENCE_PRODUCT,
    PRECEDENCE_PREFIX,
    PRECEDENCE_POSTFIX,
} Precedence;

typedef struct Expression {
    const char *text;
    Precedence precedence;
} Expression;

/* In parentheses where it binds less tightly than `least`. */
const char *print_value(Layout *layout, const Value *value, Precedence least);
/* The same, but a spread scalar may stay a scalar. */
const char *print_narrow(Layout *layout, const Value *value, Precedence least);
const char *print_negation(Layout *layout, const Value *condition);
/* What `inst` computes, whether or not its result has a variable. */
Expression print_operation(Layout *layout, const Inst *inst);
/* `.field[i]`. */
const char *print_path(Layout *layout, const Type *type, Values path);
const char *print_lanes(Layout *layout, const Inst *inst);
/* What an INSERT or a SET_LANES assigns to. */
const char *print_changed_part(Layout *layout, const Inst *change);
const char *print_list(Layout *layout, Values values);
/* The instruction whose expression stands for `value`, or NULL. */
const Inst *inlined_inst(Layout *layout, const Value *value);

/* As the user wrote it in the statement in hand, if that was more than a number. */
Expression print_constant(Layout *layout, const Type *type, Number number);
/* As a number. */
Expression print_number(Emitter *emitter, const Type *type, Number number);

#endif
