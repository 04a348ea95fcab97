/* What the parts of the front end share, from tokens up to declarations; lower.h has what is inside bodies.
 *
 * The skimmer only finds names. A Decl is parsed and typed, from its tokens, when something first needs it; a template
 * is parsed again for each instance, in a scope that binds its parameters. A failure reports itself and jumps back to
 * the nearest `attempt`. */
#ifndef DSHADE_FRONT_READER_H
#define DSHADE_FRONT_READER_H

#include <setjmp.h>

#include "base/diagnostic.h"
#include "front/front.h"
#include "front/sema/decl.h"
#include "ir/build.h"

typedef struct Body Body;

/* Where the front end is. Reading another declaration saves this, and restores it afterwards. */
typedef struct State {
    uint32_t at;
    bool half_closed; /* the first `>` of a `>>` has been taken */
    bool in_angles;   /* a `>` ends the expression */
    bool sees_later;  /* names that are declared further down count too */
    bool in_template; /* such a name counts where no other does, or beside the type of an argument */
    bool typing_only; /* the IR will be thrown away, so nothing is reached */
    bool wants_constant;
    bool may_skip_lengths; /* an array whose length cannot be worked out counts as unsized */
    bool quiet;            /* messages will be thrown away */
    unsigned depth;
    Scope *scope;
    Body *body;
    Builder *builder;
    Inst *break_target, *continue_target;
    jmp_buf *recovery;
} State;

typedef struct RequestSite {
    Function *derivative;
    uint32_t token;
} RequestSite;

/* A call of a method on an object that lies in a global. */
typedef struct GlobalObject {
    Function *method;
    Value *object;
    uint32_t token;
} GlobalObject;

typedef struct Front {
    Context *context;
    Arena *arena;
    Module *module;
    SourceMap *map;
    Types *types;
    Dialect dialect;
    bool hlsl;
    const FrontOptions *options;

    const Preprocessed *file;
    const Token *tokens;
    uint32_t end;       /* the TOKEN_END */
    Tokens flag_tokens; /* of the functions that flags name, numbered from end + 1, each with a TOKEN_END */
    Map flag_starts;    /* from a flag's text to its first token */
    uint32_t count;     /* of both */
    uint8_t *words;     /* a Word for each token */
    uint32_t *partner;  /* of each bracket */

    State now;

    Scope *top;
    VEC(Passage) passages;
    Decls functions; /* those in the file's text, in order */
    Decls structs;   /* likewise; interfaces and extensions too */
    Map namesakes;   /* from a name to its last function or global */
    Map made;        /* from a signature's text to a built-in's or helper's Function, or from a name to its Global */
    Map decl_of;     /* from a Type, a Function or a Global */
    struct {
        Table locals; /* the VARIABLE of each static local → its Decl */
        Map moved;    /* the token of its name → the global that it has become */
        size_t moves;
        bool may_move; /* the output is the file's text, edited */
    } statics;
    Map rules_of;      /* from a function's bare name to the Decls of rules that name it */
    Map operand_types; /* from the Span of a `*` or `%` to the type of its operands; a scalar's, if one is that */
    VEC(GlobalObject) global_objects; /* that are yet to be checked */
    Map precise_names; /* a set: the name of each precise global and field, and of such a field's struct */

    /* What the language itself declares. */
    struct {
        Map types;     /* from a name to a built-in Type */
        Map functions; /* from a name to its Intrinsic */
        Map methods;   /* likewise, for those of resources */
        Names names;
        Map no_diff;
    } language;

    /* What lower/reach.c has come to. */
    struct {
        Map linked, seen;
        Functions functions; /* all that were seen, in order */
        Decls globals;
        size_t functions_lowered, globals_lowered;
    } reach;

    /* What requests/ has found that the file and the options ask for. */
    struct {
        VEC(RequestSite) requests;
        Map plain_names; /* from `f_fwd` to its Functions */
        Map watched;     /* a set: the file's own names that stand for vocabulary */
        Map wrt;         /* a set: each Global that --wrt names */
    } asked;

    /* What interface/ has read of the bindings. */
    struct {
        bool needs_bindings;           /* the run has twins or kernels */
        struct FileBindings *bindings; /* once they have been read */
        const Formula *group_sides[3]; /* once something constant has named gl_WorkGroupSize */
        Map own_twins;                 /* from the name of each twin that the file declares to its TwinSite */
        Map fragments;                 /* from an entry point to its Fragment */
    } host;

    /* What slang/ keeps. */
    struct {
        Decls extensions;
        Map holders;          /* from a built-in type to the Decl that holds what extensions give it */
        Map stored_as;        /* from what a buffer holds to its interface's type */
        Map names;            /* from a name with no plain spelling to where it counts */
        Map struct_templates; /* a set: the name of each */
        Map tuples;           /* a set: each Type that is one */
        Map *habits;          /* a set: each Token that a rehearsal found to need Slang's meaning; or NULL */
        bool notes_habits;    /* this is that rehearsal */
        bool is_draft;        /* this front end serves respell/, and numbers bindings as Slang does */
    } slang;
} Front;

/* front.c */
/* With the file skimmed, and nothing parsed yet. */
Front *open_front(Context *context, const Preprocessed *file, const FrontOptions *options);
/* An Action: all that comes before the first body is lowered. `checked` is as for read_module. */
void prepare_front(Front *front, void *checked);

/* words.c */
void classify_tokens(Front *front, const Preprocessed *file);
#define DIFFERENTIAL_SUFFIX "_Differential"
bool speaks(const Front *front, unsigned languages);
/* `Differential`, `dzero` or `dadd`. */
bool is_differential_word(Word word);
/* The next of a list of names that spaces separate, or NULL after the last. */
Name next_name(Front *front, const char **list);

/* cursor.c */
typedef void Action(Front *front, void *data);
/* Whether `action` ran to its end. Either way the state is as it was before. */
bool attempt(Front *front, Action *action, void *data);
/* Likewise, and it reports nothing. */
bool quietly(Front *front, Action *action, void *data);
_Noreturn void give_up(Front *front);
_Noreturn void fail(Front *front, uint32_t token, const char *format, ...) PRINTF_LIKE(3, 4);
/* "WHAT is not supported", and `way_out`, if any, as a note. */
_Noreturn void unsupported(Front *front, uint32_t token, const char *what, const char *way_out);
_Noreturn void fail_expected(Front *front, const char *what);
void descend(Front *front);
void ascend(Front *front);
Word word_at(const Front *front, uint32_t token);
Name text_at(const Front *front, uint32_t token);
/* NULL for NO_TOKEN, and for a flag's. */
const Span *span_at(const Front *front, uint32_t token);
#define NO_TOKEN UINT32_MAX
bool is_name(const Front *front, uint32_t token);
Word peek(const Front *front);
bool take(Front *front, Word word);
void expect(Front *front, Word word, const char *what);
Name expect_name(Front *front, const char *what);
const char *spell(const Front *front, const Type *type);

#endif
