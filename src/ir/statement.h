/* The user's statements, which each instruction remembers through all passes, so that the output can follow them.
 *
 * The builder keeps them apart: it shares no arithmetic on floats between two statements, and reads no float out of a
 * variable by looking at how that was put together. A reading whose output is no text has no statements, and so none of
 * these restraints. */
#ifndef DSHADE_IR_STATEMENT_H
#define DSHADE_IR_STATEMENT_H

#include "base/map.h"
#include "ir/type.h"

/* How tightly the text of a constant holds together. */
typedef enum Grip { GRIP_LOOSE, GRIP_OF_PRODUCT, GRIP_OF_PREFIX, GRIP_OF_NAME } Grip;

/* A constant as the user wrote it: `PI`, `2.0 * PI` or `1.0 / 3.0`. */
typedef struct Literal {
    const struct Value *value;
    const char *text; /* NULL where it is a plain number, or is written in more than one way */
    Grip grip;
    bool is_local; /* the text names a variable of the function, which a derivative must then declare */
} Literal;

typedef struct Statement {
    const char *text;                /* on one line, and safe in a comment; NULL for a branch or a loop */
    Name target;                     /* the variable that it assigns to, or NULL */
    const char *letters;             /* "rgba" or "stpq", where it names lanes by those alone */
    Map *literals;                   /* by constant; may be NULL */
    Map *of_function;                /* likewise, for all statements of its function */
    const Site *site;                /* of that function, after which its macros are defined */
    const struct Statement *follows; /* the one before it, where both are parts of one declaration; else NULL */
    bool is_reversed;                /* it stands for the backward step of the statement with that text */
    struct Statement *reversed;
} Statement;

/* The same one each time. NULL gives NULL. */
Statement *reversed_statement(Arena *arena, Statement *statement);

void note_literal(Arena *arena, Statement *statement, Literal literal);
/* NULL where it was never noted. */
const Literal *literal_for(const Map *literals, const struct Value *constant);

#endif
