/* What ties a module to the text that it was read from, so that the text can be edited afterwards. */
#ifndef DSHADE_FRONT_SOURCE_MAP_H
#define DSHADE_FRONT_SOURCE_MAP_H

#include "ir/kernel.h"
#include "pp/edit.h"
#include "pp/preprocess.h"

/* Tokens [first, end) of the user's text, inside the declaration at `site`, are to read as the name of a generated
 * `function` or `type`, or else as `text`. One with first == end and no text only asks that they be declared there. */
typedef struct Mention {
    uint32_t first, end;
    Site site;
    Function *function;
    const Type *type;
    const char *text;
    const char *after;      /* with this, the function's name stands between `text` and it */
    const Kernel *kernel;   /* with this, the tokens are its entry point's body, which is to call `function` */
    uint32_t parameters_at; /* the `(` of that entry point */
    /* With this, the tokens are the body of `function`, to be printed anew. For each parameter, the token of its name,
     * or 0. */
    const uint32_t *parameter_names;
} Mention;

/* The tokens that give a variable or a member its type. */
typedef struct TypeTokens {
    uint32_t precision; /* or 0 */
    TokenRange name;
    uint32_t last; /* of the declarator */
} TypeTokens;

/* Where the file's own code reads floats of a twin, or assigns to them. */
typedef struct TwinUse {
    TokenRange place;
    const Type *type;
    uint32_t semicolon; /* that ends the assignment; 0 for a read */
} TwinUse;

/* The text that bears on a twin's declaration. */
typedef struct TwinSite {
    Twin *twin;
    bool is_new;               /* the output is to declare it, after the site of its global */
    bool has_no_instance;      /* of a new block */
    TokenRange reference_head; /* of a buffer reference: what comes before the name of its block's type */
    uint32_t block_end;        /* of a new one: the brace that closes the block which it joins */
    VEC(TypeTokens) types;     /* of the file's own: its declaration, or that of each member of its block */
    VEC(TwinUse) uses;
} TwinSite;

typedef struct RootSignature {
    uint32_t end; /* the token after its strings */
    bool needs_comma;
    VEC(const Twin *) missing;
} RootSignature;

typedef struct SourceMap {
    Module *module;
    const Preprocessed *file;
    VEC(TwinSite *) twins;
    VEC(RootSignature) root_signatures;
    struct Front *front; /* that read it */
    VEC(Mention) mentions;
    Edits edits;                    /* that need nothing printed */
    Functions checked_entry_points; /* that --check names */
    Site group_size;                /* the layout that gives it, in GLSL */
    Map derivative_groups;          /* from an entry point's name to the DerivativeGroup that it asks for */
    TokenRanges reached;            /* the declarations that were lowered, whose macros shaped the derivatives */
} SourceMap;

#endif
