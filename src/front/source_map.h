/* What ties a module to the text that it was read from, so that the text can be edited afterwards. */
#ifndef DSHADE_FRONT_SOURCE_MAP_H
#define DSHADE_FRONT_SOURCE_MAP_H

#include "ir/ir.h"
#include "pp/edit.h"

/* Tokens [first, end) of the user's text, inside the declaration at `site`, are to read as the name of a generated
 * `function` or `type`, or else as `text`. One with first == end and no text only asks that they be declared there. */
typedef struct Mention {
    uint32_t first, end;
    Site site;
    Function *function;
    const Type *type;
    const char *text;
    const char *after;    /* with this, the function's name stands between `text` and it */
    const Kernel *kernel; /* with this, the tokens are its entry point's body, which is to call `function` */
    /* With this, the tokens are the body of `function`, to be printed anew. For each parameter, the token of its name,
     * or 0. */
    const uint32_t *parameter_names;
} Mention;

typedef struct SourceMap {
    Module *module;
    struct Front *front; /* that read it */
    VEC(Mention) mentions;
    Edits edits;         /* that need nothing printed */
    Site group_size;     /* the layout that gives it, in GLSL */
    Map derivative_groups; /* from an entry point's name to the DerivativeGroup that it asks for */
    TokenRanges reached; /* the declarations that were lowered, whose macros shaped the derivatives */
} SourceMap;

#endif
