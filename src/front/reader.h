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
#include "front/syntax/words.h"
#include "ir/build.h"

typedef struct Scope Scope;
typedef struct Decl Decl;
typedef VEC(Decl *) Decls;
typedef VEC(Name) Names;
typedef VEC(Field) Fields;
typedef VEC(uint32_t) TokenList;

enum { MAX_DEPTH = 1000, MAX_ARRAY_SCALARS = 1 << 24, MAX_INSTANCES = 2000 };

/* A bit for each qualifier's word. */
typedef unsigned Qualifiers;
#define QUALIFIER(word) (1U << ((word)-FIRST_QUALIFIER))

typedef struct TemplateArgument {
    const Type *type;
    Value *value; /* NULL where the argument is a type */
} TemplateArgument;

typedef VEC(TemplateArgument) TemplateArguments;

typedef enum DeclKind {
    DECL_NAMESPACE,
    DECL_STRUCT,
    DECL_ENUM,
    DECL_TYPEDEF, /* a template's type parameter too */
    DECL_FUNCTION,
    DECL_GLOBAL,
    DECL_FIELD,
    DECL_LOCAL,
    DECL_PROPERTY,
    DECL_CONSTANT, /* an enumerator, or a template's value parameter */
    DECL_UNKNOWN,  /* declared in a way that dshade does not understand */
} DeclKind;

/* Which of Slang's declarations it is. */
typedef enum Form {
    FORM_PLAIN,
    FORM_INTERFACE,
    FORM_EXTENSION, /* a struct with no name, whose type is the one that it extends */
    FORM_ALIAS,
    FORM_ASSOCIATED_TYPE,
    FORM_CONSTRUCTOR,
    FORM_GETTER, /* named "get NAME"; a subscript's NAME is "[]" */
    FORM_SETTER,
    FORM_RULE, /* __func_extension */
} Form;

typedef VEC(const Type *) TypeList;

typedef struct Signature {
    VEC(Param) params;
    VEC(uint32_t) names, defaults; /* for each parameter a token, or 0 */
    const Type *result;
    bool no_diff_result;
} Signature;

struct Decl {
    DeclKind kind;
    Form form;
    Name name;
    Scope *scope;
    Decl *older;    /* of the same name in the same scope */
    Decl *namesake; /* an older function or global of the same name in any scope */
    Site site;

    /* Tokens. */
    uint32_t first, end; /* the declaration, with its attributes */
    uint32_t type_at, name_at;
    uint32_t visible_from;
    uint32_t template_at;   /* the `<` of a template's parameters, or 0 */
    uint32_t special_at;    /* the `<` after the name of a specialization, or 0 */
    uint32_t parameters_at; /* a function's `(` */
    uint32_t body_at;       /* its `{`, or 0 */

    Qualifiers qualifiers; /* a block's count for its members */
    bool is_specialization;
    bool is_generic; /* a template in Slang's spelling */
    bool is_block;
    bool is_inferred; /* `let x = …` */
    bool unreadable;  /* its signature, or a local's declaration, has failed once */
    bool no_diff;     /* --no-diff names it */
    bool rewritten;   /* it has no plain spelling: the output drops it, and prints its instances from the IR */
    bool reprinted;   /* the output keeps its signature, and prints its body or initializer from the IR */
    bool resolving;   /* its type is being made */
    bool unpaired;    /* a generic's parameter that no constraint makes differentiable */
    bool is_checked;  /* against its interfaces */
    bool writes_object;
    bool rule_fits;   /* a template that is a rule has fitted some function */
    Function *misfit; /* or the first that it did not */

    Scope *members;
    Decl *pattern; /* the template that this is an instance of */
    TemplateArguments arguments;
    Decls instances;
    Decls declarations;       /* of a function's definition: itself and its prototypes */
    Decl *base;               /* of a struct */
    Decls interfaces;         /* all that its type conforms to */
    Decls views;              /* for each of those, its members as they are for this type */
    TypeList implementations; /* of an interface, in the order of their numbers */
    const Type *stored;       /* of an interface: what a buffer holds for it */
    const Type *erased;       /* of a rule: what its parameter of type IDifferentiable is */
    TypeList known; /* of a function: for each parameter, the implementation that it is known to hold, or NULL */

    /* Filled in when first needed. */
    const Type *type;
    Signature *signature;
    Function *function;
    Global *global;
    Value *constant;
    Value *place;   /* of a local */
    Decl *referent; /* see referent_decl */
};

typedef enum ScopeKind { SCOPE_NAMESPACE, SCOPE_MEMBERS, SCOPE_TEMPLATE, SCOPE_LOCAL } ScopeKind;

struct Scope {
    ScopeKind kind;
    Scope *parent;
    Decl *owner; /* its namespace, struct or enum */
    Map by_name;
    Map definitions; /* from the first word of a struct or enum to its Decl */
    Decls decls;
    VEC(Scope *) imports; /* bases, and `using namespace` */
    uint32_t used_at;     /* of a scope that stands for a `using`: nothing above that token sees it */
    uint32_t end;         /* of a local scope in a survey */
    Inst *cases;          /* of a switch's scope: its variables go before this, for every case to see */
};

/* A declaration with no other declaration in it: the unit in which vocabulary is looked for. */
typedef struct Passage {
    uint32_t first, end;
    Scope *scope;
    Site site;
    Decl *decl; /* the last that it declares, or NULL */
} Passage;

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
    bool host_sets_lengths; /* an array whose length is a specialization constant counts as unsized */
    bool quiet;             /* messages will be thrown away */
    unsigned depth;
    Scope *scope;
    Body *body;
    Builder *builder;
    Inst *break_target, *continue_target;
    jmp_buf *recovery;
} State;

typedef struct Request {
    Function *derivative;
    uint32_t token;
} Request;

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
    bool needs_bindings;           /* the run has twins or kernels */
    struct FileBindings *bindings; /* once they have been read */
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
    Decls extensions;
    Map holders;          /* from a built-in type to the Decl that holds what extensions give it */
    Map stored_as;        /* from what a buffer holds to its interface's type */
    Map slang_names;      /* from a name with no plain spelling to where it counts */
    Map struct_templates; /* number 1 for the name of each */
    Map namesakes;        /* from a name to its last function or global */
    Map type_names;       /* from a name to a built-in Type */
    Map built_ins;        /* from a name to its Intrinsic */
    Map methods;          /* likewise, for those of resources */
    Names built_in_names;
    Map made;    /* from a signature's text to a built-in's or helper's Function, or from a name to its Global */
    Map decl_of; /* from a Type, a Function or a Global */
    Marks static_locals; /* the VARIABLE of each */
    Map rules_of;        /* from a function's bare name to the Decls of rules that name it */
    Map plain_names;     /* from `f_fwd` to its Functions */
    Map watched;         /* number 1 for the file's own names that stand for vocabulary */
    Map own_twins;       /* from the name of each twin that the file declares to its TwinSite */
    Map no_diff_built_ins;
    Map linked, reached;
    Map operand_types; /* from the Span of a `*` or `%` to the type of its operands; a scalar's, if one is that */
    Map wrt;           /* number 1 for each Global that --wrt names */
    Functions pending_functions; /* all that were reached, in order */
    Decls pending_globals;
    size_t functions_lowered, globals_lowered;
    VEC(Request) requests;
    VEC(GlobalObject) global_objects; /* that are yet to be checked */
    Map precise_names; /* number 1 for the name of each precise global and field, and of such a field's struct */
} Front;

/* front.c */
/* With the file skimmed, and nothing parsed yet. */
Front *open_front(Context *context, const Preprocessed *file, const FrontOptions *options);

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

/* syntax.c: each skip_ gives the token after what starts at `at`, without understanding it. */
uint32_t skip_token(const Front *front, uint32_t at);  /* or bracketed group */
uint32_t skip_angles(const Front *front, uint32_t at); /* `at` where they do not close */
uint32_t skip_attributes(const Front *front, uint32_t at);
uint32_t skip_qualifiers(const Front *front, uint32_t at, Qualifiers *found);
uint32_t skip_type_name(const Front *front, uint32_t at);
uint32_t skip_type(const Front *front, uint32_t at);
/* To the next `,` or `;` or closing bracket. */
uint32_t skip_item(const Front *front, uint32_t at);
uint32_t skip_statement(Front *front, uint32_t at);
/* The token that names the next such attribute among tokens [first, end), or 0. */
uint32_t find_attribute(const Front *front, uint32_t first, uint32_t end, Word word);
/* The `=` of the declarator whose name is at `at`, or 0. */
uint32_t find_initializer(const Front *front, uint32_t at);
/* Whether a type stands before the name at `at`. */
bool declares_variable(const Front *front, uint32_t at);
/* The token that ends the scope of the local, parameter or field that is declared at `at`. */
uint32_t end_of_scope(const Front *front, uint32_t at);
/* An assignment, `++` or `--`. */
bool changes_operand(Word word);
/* `operator+` or `operator[]`, whose first token is at `at`. */
Name operator_name(const Front *front, uint32_t at);

/* skim.c */
void skim_file(Front *front);
/* Declares what the declaration at the cursor does in the current, local scope. Of a struct or an enum, it stops after
 * the `}`. */
void skim_local(Front *front);
void skim_instance(Front *front, Decl *instance);

/* scopes.c */
typedef struct Path {
    Decl *decl; /* NULL where the file does not declare it */
    Name name;
    uint32_t token;
    Scope *within; /* of a qualified name */
    TemplateArguments arguments;
} Path;

Scope *scope_create(Front *front, ScopeKind kind, Scope *parent);
Decl *declare(Front *front, Scope *scope, DeclKind kind, Name name, uint32_t token);
/* What `name` means at `token`; overloads follow by `older`. */
Decl *lookup(Front *front, Name name, uint32_t token);
Decl *lookup_in(Front *front, const Scope *scope, Name name, uint32_t token);
Path parse_path(Front *front);
/* The struct that `scope` is, or is in; or NULL. */
Decl *enclosing_struct(const Scope *scope);
bool is_local(const Scope *scope);
/* `decl` may be NULL. */
bool is_variable(const Decl *decl);
/* As the top of the file spells it. */
Name qualified_name(Front *front, const Decl *decl);
/* Moves to `token` of the decl's declaration, and gives the state to go back to. */
State visit(Front *front, const Decl *decl, uint32_t token);
void note_reached(Front *front, const Decl *decl);

/* suggest.c */
/* Of a function that neither the file nor ir/built_in_table.h has, only the name tells what it may do. */
bool names_unknown_wave_operation(Name name);
bool names_unknown_barrier(Name name);
_Noreturn void fail_undeclared(Front *front, const Path *path, const char *what);
void suggest(Front *front, Name wrong, Names candidates);

/* built_in_types.c */
void declare_built_in_types(Front *front);
const Type *built_in_type(Front *front, const char *name);

/* types.c */
bool starts_type(Front *front, uint32_t at);
/* Whether all of what starts there is a type, as against `Type.member`. */
bool is_whole_type(Front *front, uint32_t at);
bool names_type(const Decl *decl);
const Type *parse_type_name(Front *front);
/* With `[n]` after it; lengths that are left out are 0. */
const Type *parse_type(Front *front);
const Type *parse_lengths(Front *front, const Type *element);
const Type *differential_type(Front *front, const Type *type, uint32_t token);
const Type *pair_type(Front *front, const Type *type, uint32_t token);
/* What an undeclared `S_Differential` means, or a bare `Differential` or `This` inside a struct; else NULL. */
const Type *implied_type(Front *front, uint32_t token);

/* declared_types.c */
/* Of a struct, enum or typedef; or of a variable, as it is declared. */
const Type *decl_type(Front *front, Decl *decl);
Value *enumerator_value(Front *front, Decl *decl);
bool derives_from(const Front *front, const Type *derived, const Type *base);

/* resources.c */
bool names_resource(const Front *front, Name name);
bool names_buffer(const Front *front, Name name);
const Type *parse_resource(Front *front);
/* `name<element>`, or just `name` where that is NULL. */
const Type *resource_named(Front *front, const char *name, const Type *element);

/* references.c */
bool is_reference_block(const Front *front, const Decl *decl);
void make_reference_type(Front *front, Decl *decl);
/* The block behind a buffer reference that is a member of a read-only block, as a global; NULL for any other variable.
 */
Decl *referent_decl(Front *front, Decl *member);
/* That of the first such member of that name, or NULL. */
Decl *referent_named(Front *front, Name name);

/* templates.c */
bool take_closing_angle(Front *front);
TemplateArguments parse_template_arguments(Front *front);
/* Declares the parameters in `scope` as unknown. */
void hide_template_parameters(Front *front, const Decl *pattern, Scope *scope);
/* Arguments that are missing, or have no type, take their defaults. */
Decl *instantiate(Front *front, Decl *pattern, TemplateArguments arguments, uint32_t token);
/* Fills in what a function template's `*arguments` lack, from the types that are not NULL. */
void deduce(Front *front, const Decl *pattern, TypeList types, TemplateArguments *arguments);
/* Whether a function's specialization has the instance's arguments, but for those that its signature tells. */
bool specializes(Front *front, const Decl *special, const Decl *instance);
/* More for a function template whose parameters say more of their types. */
size_t specificity(const Front *front, const Decl *instance);
bool has_generated_argument(const Decl *instance);
/* The arguments with which an extension's target would be `type`, as far as they can be told. */
TemplateArguments deduce_target(Front *front, const Decl *extension, const Type *type);
/* Likewise, those with which the base at `at` would have the arguments `given`. */
TemplateArguments deduce_base(Front *front, const Decl *pattern, uint32_t at, TemplateArguments given);
bool has_template_parameter(const Front *front, const Decl *pattern, Name name);
/* Whether it is a template, or lies in one or in an interface: so it has no types of its own. */
bool is_pattern(const Decl *decl);

/* functions.c */
Signature *signature_of(Front *front, Decl *decl);
/* NULL, with no message, where it is not understood. */
Signature *try_signature(Front *front, Decl *decl);
bool takes_object(const Decl *function);
Function *function_of(Front *front, Decl *decl);
/* The token of an attribute on any of its declarations, or 0. */
uint32_t function_attribute(const Front *front, const Decl *definition, Word word);
const char *spell_function(const Front *front, Name name, const Function *function);
/* The scope that declares it, or its template. */
const Scope *home_of(const Decl *decl);

/* globals.c */
Global *global_of(Front *front, Decl *decl);
/* With what its initializer says of it: an array's length, or all of a `let`. */
const Type *variable_type(Front *front, Decl *decl);
/* NULL, with no error, where it cannot be read. */
const Type *try_variable_type(Front *front, Decl *decl);
bool is_qualified(const Decl *decl, Word qualifier);
Storage storage_of(const Front *front, const Decl *decl);
/* The value of a `const` variable, as far as it folds; NULL for any other. */
Value *constant_value(Front *front, Decl *decl);
void lower_global_initializer(Front *front, Decl *decl);

/* reach.c */
void reach_function(Front *front, Function *function);
void reach_global(Front *front, Decl *decl);
void lower_reached(Front *front);

/* aliasing.c */
/* Once the methods are lowered. */
void check_global_objects(Front *front);

/* precise.c */
/* Notes the globals and fields that are precise, and whether anything is less than highp. */
void read_precisions(Front *front);
bool is_precise_function(const Front *front, const Decl *definition);
/* To the callees of precise code, once they are lowered. */
void spread_precise(Front *front);

/* rules.c */
void index_rules(Front *front);
void link_rules(Front *front, Function *function);
/* The last name in the parentheses after `attribute`, before any template arguments. */
uint32_t target_of(const Front *front, uint32_t attribute);
bool has_rule(const Function *function);
void check_rules(Front *front);

/* requests.c */
void read_requests(Front *front, Functions *checked);
/* That the file or a flag asks for it. */
void note_request(Front *front, Function *derivative, uint32_t token);

/* gradients.c */
void check_requests(Front *front);

/* survey.c */
/* Finds the file's own names that stand for vocabulary. */
void watch_names(Front *front);
void survey_file(Front *front);

#endif
