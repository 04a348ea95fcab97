/* What the parts of the splicer share. Edits speak of tokens; the splicer turns them into patches, which speak of the
 * bytes of one source, and then writes the sources with their patches. */
#ifndef DSHADE_REWRITE_STATE_H
#define DSHADE_REWRITE_STATE_H

#include "pp/lex.h"
#include "rewrite/splice.h"

typedef enum PatchKind {
    PATCH_CODE,       /* within a line; if empty, it takes along the space or the line that it leaves */
    PATCH_IN_MACRO,   /* likewise, in a macro's body or argument, where lines must stay as they are */
    PATCH_LINES,      /* declarations, set off by blank lines */
    PATCH_DIRECTIVES, /* whole lines, as they are */
    PATCH_INCLUDE,
} PatchKind;

typedef struct Patch {
    PatchKind kind;
    Span span;
    const char *text;
    size_t directives; /* how many come before CODE or LINES, which tells the macros there */
    const Span *origin;
    const Source *included; /* may be NULL */
    size_t order;
} Patch;

typedef VEC(Patch) Patches;

typedef struct Splicer {
    Context *context;
    Arena *arena;
    const Preprocessed *file;
    SpliceOptions options;
    Edits replacements;  /* in order, and none inside another */
    Edits declarations;  /* the whole-line edits, in order */
    Map edit_of_token;   /* the replacement that covers it */
    Map made_in_macro;   /* a set: each replacement that a PATCH_IN_MACRO has made */
    Map patched;         /* a set: the first byte of each token that such a patch covers */
    Map patches;         /* of each source */
    bool names_no_files; /* the line directives are only there for __LINE__ */
} Splicer;

/* place.c: where tokens are in the text. */
/* The call that gave both `token` and the one before it, or NULL. */
const MacroCall *call_around(const Preprocessed *file, uint32_t token);
/* The text that a token came of: its own, or its call's. */
Span text_of_token(const Preprocessed *file, uint32_t token);
size_t directives_before(const Preprocessed *file, uint32_t token);
/* Where whole lines can go. Each is an empty span. */
Span place_after(Context *context, Span text);
Span place_before(Context *context, Span text, const Preprocessed *file, uint32_t token, size_t directives);
/* The number of directives that a prologue follows. */
size_t directives_before_prologue(const Preprocessed *file);
/* A directive with its indentation and its line end, but without a comment after it. */
Span directive_line(const Directive *directive);
const char *first_byte(const Token *token);
uint32_t line_start(const Source *source, uint32_t at);
/* Past spaces and tabs, but not past `limit`. */
uint32_t skip_blanks(const Source *source, uint32_t at, size_t limit);

/* edits.c */
void patch_edits(Splicer *splicer);

/* in_macro.c */
/* Makes those replacements in a macro's argument or body that are right there for every expansion. */
void patch_in_macros(Splicer *splicer);

/* vocabulary.c */
bool is_vocabulary(const Token *token);
/* Takes what is left of dshade's vocabulary out of the bodies of macros. */
void patch_vocabulary(Splicer *splicer);

/* guard.c */
/* Whether __LINE__ shaped those tokens, so that their lines must keep their numbers. */
bool uses_line_numbers(const Splicer *splicer, TokenRanges reached);
/* The lines that define what -D gave, and that check the macros which shaped those tokens. */
const char *macro_preamble(const Splicer *splicer, TokenRanges reached);

/* write.c */
void add_patch(Splicer *splicer, Patch patch);
/* After a space, where two tokens would otherwise become one. */
void add_joined(Text *text, const char *bytes, size_t length);
/* Its #define, with the patches in its body. */
const char *definition_text(const Splicer *splicer, const Macro *macro);
Text write_patched(Splicer *splicer, const Source *source);

#endif
