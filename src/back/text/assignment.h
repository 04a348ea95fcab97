/* Statements that give a variable or a place a value. */
#ifndef DSHADE_BACK_TEXT_ASSIGNMENT_H
#define DSHADE_BACK_TEXT_ASSIGNMENT_H

#include "back/text/scope.h"

typedef struct Copy {
    Variable *to;
    const Value *from;
} Copy;

typedef VEC(Copy) Copies;

/* Leaves out a copy that would change nothing. */
void add_copy(Layout *layout, Copies *copies, Variable *to, const Value *from);
/* As if all at once. `last`, which may be NULL, is a value that is read after them: gives what then stands for it. */
const Value *write_copies(Writer *writer, const Region *region, Copies copies, const Value *last);

/* Any instruction that has no regions. */
void write_simple_statement(Writer *writer, const Inst *inst);

#endif
