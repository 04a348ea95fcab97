/* A change to the user's text, in terms of the preprocessed tokens. */
#ifndef DSHADE_PP_EDIT_H
#define DSHADE_PP_EDIT_H

#include "base/source.h"

typedef enum EditKind {
    EDIT_REPLACE, /* tokens [first, end) become `text`, which may be empty; with first == end, it goes before `first` */
    EDIT_AFTER,   /* whole lines, after the declaration that ends with token `first` - 1 */
    EDIT_BEFORE,  /* whole lines, before the declaration that starts at token `first` and before its comment */
    EDIT_PROLOGUE, /* whole lines, before all that the file declares; after its #version and #extension lines */
} EditKind;

typedef struct Edit {
    EditKind kind;
    uint32_t first, end;
    const char *text;   /* lines end in "\n" */
    const Span *origin; /* what whole lines were made from, for #line; may be NULL */
} Edit;

/* Edits at one place keep their order. */
typedef VEC(Edit) Edits;

typedef struct TokenRange {
    uint32_t first, end;
} TokenRange;

typedef VEC(TokenRange) TokenRanges;

#endif
