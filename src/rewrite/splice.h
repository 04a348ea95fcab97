/* Writes the user's text back, with edits made and includes expanded. All else stays byte for byte. */
#ifndef DSHADE_REWRITE_SPLICE_H
#define DSHADE_REWRITE_SPLICE_H

#include "pp/edit.h"
#include "pp/preprocess.h"

typedef struct SpliceOptions {
    bool only_derivatives; /* just the whole lines, to be included after the file */
    bool line_directives;
    bool is_read_again; /* by dshade alone: each directive names its file, and new code stays at its source's line */
    const Map *kept_macros; /* a set: each macro that new code means to use; may be NULL */
} SpliceOptions;

/* The macros that shaped the tokens in `reached` are guarded with an #error. */
Text splice(Context *context, const Preprocessed *file, Edits edits, TokenRanges reached, SpliceOptions options);

#endif
