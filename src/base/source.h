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
    Name macro; /* NULL where dshade itself has respelt the token */
    Span call;
};

/* What a #line says of the lines from number `first` on. */
typedef struct LineMark {
    uint32_t first, line;
    const char *path;
} LineMark;

typedef VEC(uint32_t) Offsets;

/* One inclusion of a file. */
struct Source {
    const char *path;
    const char *text;
    size_t length;
    Offsets line_starts; /* the first is after any byte-order mark */
    VEC(LineMark) marks;
    Span included_at; /* with no source unless an #include brought it */
};

enum { MAX_SOURCE_BYTES = 1 << 28 };

Source *source_create(Arena *arena, const char *path, const char *text, size_t length);

/* The bytes of the line end at `at`: 0 where there is none. */
uint32_t line_end_length(const Source *source, uint32_t at);

/* That of its first line; `otherwise` where it has just one. */
const char *line_end_of(const Source *source, const char *otherwise);

/* Counted from 1, whatever #line says. */
uint32_t physical_line(const Source *source, uint32_t at);

/* Lines from the one after `at` on count from `line`, in `path`. */
void source_mark_line(Arena *arena, Source *source, uint32_t at, uint32_t line, const char *path);

typedef struct Location {
    const char *path;
    uint32_t line, column;
} Location;

/* `span` itself, or the outermost macro call that brought it. */
const Span *span_outermost(const Span *span);

/* Where a reader would look for `span`: at its outermost call. */
Location span_location(const Span *span);

/* `path` with '?' for each byte that could end a comment, a string or a line, and '/' for each backslash. */
const char *path_as_text(Arena *arena, const char *path);

/* "brdf.hlsl:12": the file's base name, safe to write into a comment. */
const char *span_label(Arena *arena, const Span *span);

#endif
