/* The lines of a function, and the names of its variables. A name is free again once its block has ended. */
#ifndef DSHADE_BACK_TEXT_SCOPE_H
#define DSHADE_BACK_TEXT_SCOPE_H

#include "back/text/printer.h"

typedef struct Writer {
    Layout *layout;
    Emitter *emitter;
    Text text;
    int depth;
    const char *note; /* goes before the next line, unless that is the first of its block */
    bool starts_block;
    Map in_use;      /* number 1 for each name that is in scope, or that the body needs for something else */
    Map next_number; /* by name: the suffix to try first */
    VEC(Name) scope;
} Writer;

Writer writer_for(Layout *layout);

/* Breaks a long line at its commas. */
void write_line(Writer *writer, const char *format, ...) PRINTF_LIKE(2, 3);
void write_comment(Writer *writer, const char *comment);

/* Gives what close_scope takes. */
size_t open_scope(Writer *writer);
void close_scope(Writer *writer, size_t mark);

/* Chooses its name, and gives its declarator. */
const char *declare_variable(Writer *writer, Variable *variable);

#endif
