/* What one run shares: its arena, its interned names and the diagnostics so far. */
#ifndef DSHADE_BASE_CONTEXT_H
#define DSHADE_BASE_CONTEXT_H

#include "base/arena.h"
#include "base/text.h"

/* An interned string: two names are equal when their pointers are. */
typedef const char *Name;

typedef struct Diagnostic Diagnostic;
typedef VEC(Diagnostic *) Diagnostics;

typedef struct Context {
    Arena *arena;
    struct NameEntry *names;
    Diagnostics diagnostics;
    const struct Span *in_hand; /* the function that is being worked on, to blame if memory runs out; may be NULL */
} Context;

Context *context_create(void);
void context_destroy(Context *context);

Name intern_bytes(Context *context, const char *bytes, size_t length);
Name intern(Context *context, const char *string);
Name intern_format(Context *context, const char *format, ...) PRINTF_LIKE(2, 3);

#endif
