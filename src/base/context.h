/* What one run shares: its arena, its files, its interned names and the diagnostics so far. */
#ifndef DSHADE_BASE_CONTEXT_H
#define DSHADE_BASE_CONTEXT_H

#include "base/arena.h"
#include "base/files.h"
#include "base/text.h"

/* An interned string: two names are equal when their pointers are. */
typedef const char *Name;

typedef struct Diagnostic Diagnostic;
typedef VEC(Diagnostic *) Diagnostics;

typedef struct Context {
    Arena *arena;
    struct Context *parent; /* NULL for that of the whole run */
    struct NameEntry *names;
    Diagnostics diagnostics;
    const struct Span *in_hand; /* the function that is being worked on, to blame if memory runs out; may be NULL */
    /* Only the outermost context has these. */
    Files files;
    void *held; /* by hold_outside */
    void (*release)(void *held);
} Context;

/* It lies in the arena. */
Context *context_create(Arena *arena);
/* For work that leaves nothing behind once its arena is destroyed. It has its parent's names and files, but
 * diagnostics of its own. */
Context *context_create_under(Context *parent);
Context *outermost_context(Context *context);

/* Any allocation may end the run with a jump. So whatever must be closed or freed, such as an open file, is held until
 * `release_held`, which the owner of the context calls too. One thing can be held at a time. */
void hold_outside(Context *context, void *thing, void (*release)(void *));
void release_held(Context *context);

Name intern_bytes(Context *context, const char *bytes, size_t length);
Name intern(Context *context, const char *string);
Name intern_format(Context *context, const char *format, ...) PRINTF_LIKE(2, 3);

#endif
