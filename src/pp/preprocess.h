/* The C preprocessor. */
#ifndef DSHADE_PP_PREPROCESS_H
#define DSHADE_PP_PREPROCESS_H

#include "base/dialect.h"
#include "base/map.h"
#include "pp/token.h"

typedef struct MacroOption {
    bool defines;     /* -D, or else -U */
    const char *text; /* NAME, NAME=BODY or NAME(x)=BODY */
} MacroOption;

typedef struct CompilerMacro {
    const char *name;
    int value;
} CompilerMacro;

typedef struct PreprocessOptions {
    Dialect dialect;
    VEC(const char *) include_folders;
    VEC(const char *) forced_includes;
    VEC(MacroOption) macros;
    VEC(CompilerMacro) of_compiler; /* all that it defines beyond the language's; none where it is not known */
    int lines_before;               /* the text, in the file that it is a part of */
} PreprocessOptions;

typedef struct Symbol Symbol;
typedef VEC(Symbol *) Symbols;

typedef enum MacroOrigin { MACRO_OF_FILE, MACRO_OF_OPTION, MACRO_PREDEFINED } MacroOrigin;

typedef struct Macro {
    Symbol *symbol;
    Span definition; /* from its `#` to its last token */
    MacroOrigin origin;
    bool takes_arguments, variadic;
    Map params; /* each name's number, from 1 */
    Tokens body;
} Macro;

/* Values of GLSL's __VERSION__, with both ends. */
typedef struct Versions {
    int least, most;
} Versions;

enum { OLDEST_GLSL = 100, NEWEST_GLSL = 460 };

/* An #if with all its branches. Those inside an inactive branch have none. */
typedef struct Conditional {
    struct Conditional *parent;
    uint32_t first, end;   /* the tokens of its active branch */
    Symbols tested;        /* by the conditions that were evaluated, through their macros too */
    const Macro *fallback; /* where it is just `#ifndef X`, `#define X ...`, `#endif` */
    Versions versions;     /* around the assumed one, those under which the same branch is active */
    bool skips_include;    /* an inactive branch has an #include, which may define anything */
} Conditional;

/* A #define or an #undef. */
typedef struct Definition {
    const Macro *macro; /* NULL for #undef, or if it was skipped */
    bool skipped;       /* it is in an inactive branch of `conditional` */
    const Conditional *conditional;
    uint32_t directive; /* the number of directives before it */
    uint32_t token;     /* and of tokens */
} Definition;

/* The history of a name that is ever defined or tested. */
struct Symbol {
    Name name;
    const Macro *macro;   /* now; so, afterwards, at the end of the file */
    const Macro *given;   /* by -D */
    const Macro *assumed; /* what the compiler is taken to define, where -D and -U say nothing */
    VEC(Definition) definitions;
    const Conditional *open_test; /* the first to test it before the file had defined or undefined it */
    bool set_by_file, is_of_option;
    bool guards_include;
    bool expanding;
    size_t last_call; /* the number, from 1, of the last MacroCall to list it */
};

/* A use of a macro in the text of a file, with all that it led to. */
typedef struct MacroCall {
    Span text;           /* from the name to the last argument's `)` */
    uint32_t first, end; /* the tokens that came of it */
    Symbols expanded;
    bool is_respelt; /* its text no longer gives its tokens: see respell.h */
} MacroCall;

typedef VEC(MacroCall) MacroCalls;

typedef enum DirectiveKind {
    DIRECTIVE_OTHER,
    DIRECTIVE_DEFINE,
    DIRECTIVE_INCLUDE,
    DIRECTIVE_FORCED_INCLUDE, /* -include, with an empty span at `top` */
    DIRECTIVE_ONCE,
    DIRECTIVE_PRAGMA,
    DIRECTIVE_VERSION,
    DIRECTIVE_EXTENSION,
} DirectiveKind;

/* One in active text, or one that starts or ends an active branch. */
typedef struct Directive {
    DirectiveKind kind;
    Span span;                      /* from its `#` to its last token */
    uint32_t token;                 /* the number of tokens before it */
    const Conditional *conditional; /* the innermost that is open after it */
    const Macro *macro;             /* of DEFINE */
    const Source *included;         /* of either include; NULL where the file was not to be read again */
} Directive;

typedef struct Preprocessed {
    Dialect dialect;      /* as #version left it */
    Tokens tokens;        /* the last is TOKEN_END; directives leave none */
    int assumed_version;  /* __VERSION__ in GLSL that has no #version; else 0 */
    VEC(Name) extensions; /* that #extension turns on */
    Map macro_names;      /* a set: each name that is ever defined or tested */
    Map refusals;         /* from a Token to its Refusal: see respell.h */

    /* How the tokens came about, for writing the text back. Each list is in order of reading. */
    const Source *source;
    uint32_t top; /* where -D and -include took effect: its start, or the line after a #version that opens it */
    VEC(const char *) included_paths; /* each once */
    VEC(Directive) directives;
    MacroCalls calls;
    VEC(Conditional *) conditionals;
    VEC(Span) found_includes; /* each `__has_include(...)` that was true */
    Symbols symbols;
    Map symbol_of_name;
    Map glued; /* a set: the first byte of each token that # or ## took */
} Preprocessed;

/* `path` names `text` in messages, and is where its includes are looked for first. */
Preprocessed *preprocess(Context *context, const char *path, const char *text, size_t length,
                         const PreprocessOptions *options);

/* What the file or -D has made `name` after that many directives, or NULL. */
const Macro *macro_at(const Preprocessed *file, Name name, size_t directives);

/* The call that a token came of, or NULL. */
const MacroCall *call_of_token(const Preprocessed *file, uint32_t token);

/* The tokens as text, with the #version, #extension and #pragma lines among them. */
Text preprocessed_text(Context *context, const Preprocessed *file);

#endif
