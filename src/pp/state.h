/* What the parts of the preprocessor share. */
#ifndef DSHADE_PP_STATE_H
#define DSHADE_PP_STATE_H

#include "base/diagnostic.h"
#include "pp/lex.h"
#include "pp/preprocess.h"

enum {
    MAX_INCLUDE_DEPTH = 200,
    MAX_INCLUDES = 1 << 16,
    MAX_NESTING = 256,       /* of macro calls in arguments, and of operators in a condition */
    MAX_CALL_WORK = 1 << 21, /* tokens copied for one macro call in the text */
    MAX_TOTAL_WORK = 1 << 24,
    MAX_TOKENS = 1 << 23,
};

enum { VERSION_STEP = 10 };

/* A file on disk, however often and by whichever path it is included. */
typedef struct IncludedFile {
    const Source *source;
    bool once;
    const Symbol *guard; /* all of the file is inside `#ifndef guard` */
} IncludedFile;

typedef struct OpenConditional {
    Conditional *conditional;
    Span span;
    Symbol *absent; /* X, where the condition is that X is not defined */
    size_t directive;
    bool opens_file, taken, has_else;
} OpenConditional;

/* One inclusion that is being read. */
typedef struct Reader {
    struct Reader *includer;
    Source *source;
    IncludedFile *file;
    Lexer lexer;
    VEC(OpenConditional) open;
    MacroOrigin origin;
    int depth;
    bool has_conditional;
} Reader;

/* Tokens that are yet to be scanned for macros. `symbol` does not expand until they are used up. */
typedef struct Pending {
    Tokens tokens;
    size_t next;
    Symbol *symbol;
} Pending;

typedef struct Preprocessor {
    Context *context;
    Arena *arena;
    Arena *scratch; /* for lists that do not outlive a macro call or a directive */
    const PreprocessOptions *options;
    Preprocessed *out;
    Reader *reader;
    Conditional *conditional;
    bool stopped; /* by an error that reading on would only repeat */

    VEC(Pending) pending;
    size_t floor; /* lists below it are out of reach */
    int nesting;  /* above 0, so is the file */
    MacroCall *call;
    Conditional *testing; /* the one whose condition is being expanded */
    size_t call_work, total_work, scratch_work;

    Map file_of_identity;
    size_t includes, included_bytes;
} Preprocessor;

/* preprocess.c */
void pp_read_source(Preprocessor *pp, Source *source, IncludedFile *file, MacroOrigin origin);
/* The next token of active text in this file, once the directives before it have been obeyed. */
Token pp_file_token(Preprocessor *pp);
/* The rest of the directive's line. */
Tokens pp_line(Preprocessor *pp);
Directive *pp_record(Preprocessor *pp, DirectiveKind kind, Span span);
void pp_stop(Preprocessor *pp, const Span *span, const char *format, ...) PRINTF_LIKE(3, 4);

/* define.c */
Symbol *pp_symbol(Preprocessor *pp, Name name);
/* The symbol that the directive names next; NULL after an error. */
Symbol *pp_read_symbol(Preprocessor *pp, const Span *directive);
void pp_define(Preprocessor *pp, const Span *directive);
void pp_undefine(Preprocessor *pp, const Span *directive);
void pp_note_skipped_definition(Preprocessor *pp, Name name);

/* expand.c */
/* Adds to the output what becomes of `name`, a token of the file that names a macro. */
void pp_expand_call(Preprocessor *pp, Token name);
Tokens pp_expand_list(Preprocessor *pp, Tokens tokens);
/* Counts work against the limits. False past one. */
bool pp_spend(Preprocessor *pp, const Span *span, size_t work);
void pp_clear_scratch(Preprocessor *pp);

/* substitute.c */
Tokens pp_substitute(Preprocessor *pp, const Macro *macro, const Token *name, const Tokens *arguments);

/* conditional.c */
bool pp_is_conditional(const Token *word);
/* Obeys #if or one of its kin, and skips the text that it makes inactive. */
void pp_conditional(Preprocessor *pp, Span directive, Token word);
void pp_note_test(Preprocessor *pp, Symbol *symbol);

/* condition.c */
bool pp_evaluate(Preprocessor *pp, const Span *directive, Tokens line);

/* include.c */
void pp_include(Preprocessor *pp, Span *directive);
/* Obeys Slang's `import`, `__include`, `module` or `implementing`, if such a declaration starts with `word`. */
bool pp_import(Preprocessor *pp, Token word);
void pp_force_include(Preprocessor *pp, const char *name, Span place);
/* Whether the file that `tokens` name, as "x" or <x>, can be found. */
bool pp_has_include(Preprocessor *pp, const Span *span, Tokens tokens);
/* The main file's entry, so that including it again finds its #pragma once. */
IncludedFile *pp_main_file(Preprocessor *pp, const Source *source);

#endif
