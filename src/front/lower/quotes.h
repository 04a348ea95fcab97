/* What the output quotes of the user's text: each statement, for a comment, and each constant that has a name. */
#ifndef DSHADE_FRONT_LOWER_QUOTES_H
#define DSHADE_FRONT_LOWER_QUOTES_H

#include "front/lower/lower.h"

/* What is built next belongs to the statement with the tokens [first, end), which assigns to `target`, if that is not
 * NULL. That of a branch or a loop has no tokens. */
void start_statement(Front *front, uint32_t first, uint32_t end, Name target);
/* Lowers the expression at the cursor as a statement. */
void lower_expression_statement(Front *front);

/* Notes how `expr` is written, if it is a constant. */
void note_spelling(Front *front, const Expr *expr, Operand operand);
/* The statement in hand names lanes by those letters. */
void note_letters(Front *front, const char *letters);

#endif
