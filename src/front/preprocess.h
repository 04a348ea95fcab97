/* The C preprocessor. */
#ifndef DSHADE_FRONT_PREPROCESS_H
#define DSHADE_FRONT_PREPROCESS_H

#include "base/dialect.h"
#include "base/map.h"
#include "front/token.h"

typedef struct MacroOption {
    bool defines;     /* -D, or else -U */
    const char *text; /* NAME, NAME=BODY or NAME(x)=BODY */
} MacroOption;

typedef struct PreprocessOptions {
    Dialect dialect;
    VEC(const char *) include_folders;
    VEC(const char *) forced_includes;
    VEC(MacroOption) macros;
} PreprocessOptions;

typedef struct Preprocessed {
    Dialect dialect; /* as #version left it */
    Tokens tokens;   /* the last is TOKEN_END; directives leave none */
    Map macro_names; /* number 1 for each name that is ever defined or tested */
} Preprocessed;

/* `path` names `text` in messages, and is where its includes are looked for first. */
Preprocessed *preprocess(Context *context, const char *path, const char *text, size_t length,
                         const PreprocessOptions *options);

#endif
