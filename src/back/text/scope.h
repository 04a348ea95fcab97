/* The lines of a function, and the names of its variables. A name is free again once its block has ended. */
#ifndef DSHADE_BACK_TEXT_SCOPE_H
#define DSHADE_BACK_TEXT_SCOPE_H

#include "back/text/printer.h"

typedef struct Writer {
    Layout *layout;
    Emitter *emitter;
    Text text;
    int depth;
    /* These go before the next line. */
    bool wants_gap; /* unless that is the first of its block */
    const char *heading, *comment;
    bool starts_block;
    const Region *block; /* whose braces are open */
    Map in_use; /* by name: the Declaration that is in scope, or a stand-in where the body needs the name for something
                   else */
    Map next_number; /* by name: the suffix to try first */
    VEC(struct Declaration *) scope;
    /* Of the last line, if that is a declaration which more may join. */
    struct {
        size_t end; /* in `text` */
        const char *type;
        const void *group;
    } declaration;
} Writer;

Writer writer_for(Layout *layout);

void write_line(Writer *writer, const char *format, ...) PRINTF_LIKE(2, 3);
void write_comment(Writer *writer, const char *comment);

/* Gives what close_scope takes. */
size_t open_scope(Writer *writer);
void close_scope(Writer *writer, size_t mark);

/* Chooses its name, and gives its declarator. */
const char *declare_variable(Writer *writer, Variable *variable);
/* `initializer` may be NULL. It joins the last line if that declares the same type, and was written with `joins` as its
 * `group`. Both may be NULL. */
void write_declaration(Writer *writer, Variable *variable, const char *initializer, const void *joins,
                       const void *group);
/* One with no value, or with a constant one. */
void write_plain_declaration(Writer *writer, Variable *variable, const char *initializer);

#endif
