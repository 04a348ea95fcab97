/* Source text, and places in it. */
#ifndef DSHADE_BASE_SOURCE_H
#define DSHADE_BASE_SOURCE_H

#include "base/context.h"

typedef struct Source Source;
typedef struct Expansion Expansion;

/* Where a token is spelt, and which macro call, if any, brought it here. */
typedef struct Span {
    const Source *source;
    const Expansion *expansion;
    uint32_t start, end;
} Span;

struct Expansion {
    Name macro;
    Span call;
};

/* One inclusion of a file. */
struct Source {
    const char *path;
    const char *text;
    size_t length;
};

typedef struct Location {
    const char *path;
    uint32_t line, column;
} Location;

/* Where a reader would look for `span`. */
Location span_location(const Span *span);

/* "brdf.hlsl:12": the file's base name, safe to write into a comment. */
const char *span_label(Arena *arena, const Span *span);

#endif
