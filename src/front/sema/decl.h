/* What the skimmer finds: declarations, the scopes that hold them, and the passages that the file falls into. */
#ifndef DSHADE_FRONT_SEMA_DECL_H
#define DSHADE_FRONT_SEMA_DECL_H

#include "front/syntax/words.h"
#include "ir/ir.h"

typedef struct Scope Scope;
typedef struct Decl Decl;
typedef VEC(Decl *) Decls;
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
    bool resolving;   /* its type is being made */
    bool writes_object;

    Name pixel; /* the parameter that --edges names */
    Scope *members;
    Decl *pattern; /* the template that this is an instance of */
    TemplateArguments arguments;
    Decls instances;
    Decls declarations; /* of a function's definition: itself and its prototypes */
    Decl *base;         /* of a struct */

    /* Filled in when first needed. */
    const Type *type;
    Signature *signature;
    Function *function;
    Global *global;
    Value *constant;
    Value *place;   /* of a local */
    Decl *referent; /* see referent_decl */

    /* Only slang/ sets these. */
    struct {
        bool rewritten;   /* it has no plain spelling: the output drops it, and prints its instances from the IR */
        bool reprinted;   /* the output keeps its signature, and prints its body or initializer from the IR */
        bool unpaired;    /* a generic's parameter that no constraint makes differentiable */
        bool is_checked;  /* against its interfaces */
        Decls interfaces; /* all that its type conforms to */
        Decls views;      /* for each of those, its members as they are for this type */
        TypeList implementations;          /* of an interface, in the order of their numbers */
        const struct Diagnostic *obstacle; /* why the output must do without it, if it must */
        const Type *stored;                /* of an interface: what a buffer holds for it */
        TypeList known; /* of a function: for each parameter, the implementation that it is known to hold, or NULL */
    } slang;

    /* Of a function that is a user's rule. Only sema/rules.c sets these. */
    struct {
        bool fits;          /* a template that is a rule has fitted some function */
        Function *misfit;   /* or the first that it did not */
        const Type *erased; /* of a rule: what its parameter of type IDifferentiable is */
    } rule;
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

#endif
