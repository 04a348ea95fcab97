/* Inside bodies. Statements are lowered as they are parsed; an expression is first parsed into a tree, with its names
 * looked up. */
#ifndef DSHADE_FRONT_LOWER_LOWER_H
#define DSHADE_FRONT_LOWER_LOWER_H

#include "front/sema/scopes.h"

typedef struct Expr Expr;
typedef struct Property Property;

/* What an expression gives: a value, or a place that has not been read yet, or both. */
typedef struct Operand {
    const Type *type; /* NULL, in a survey, for an argument that could not be typed */
    Value *value, *place;
    Lanes lanes;     /* of the place, if any */
    Lanes rows;      /* with `lanes`, cells of a matrix */
    Value *wide;     /* of a constant literal: a real one as a double */
    bool is_literal; /* of HLSL: it takes the type of its context */
    bool read_only, no_diff;
    bool may_downcast;        /* an interface's value that may be taken for an implementation's */
    const Expr *list;         /* in braces: it is void until a parameter gives it a type */
    const Property *accessor; /* a property or a subscript, in place of `place` */
    uint32_t token;
} Operand;

typedef VEC(Operand) Operands;

typedef enum ExprKind {
    EXPR_LITERAL,
    EXPR_NAME,
    EXPR_THIS,
    EXPR_PREFIX,
    EXPR_POSTFIX,
    EXPR_BINARY,
    EXPR_ASSIGN,
    EXPR_CHOICE, /* items: condition, then, otherwise */
    EXPR_CAST,
    EXPR_CONSTRUCT,
    EXPR_LIST,
    EXPR_CALL,
    EXPR_MEMBER,
    EXPR_INDEX,
    EXPR_IS,          /* left is `type` */
    EXPR_DERIVATIVE,  /* fwd_diff(left) */
    EXPR_TYPE_MEMBER, /* `type`.dzero or .dadd */
} ExprKind;

typedef VEC(Expr *) Exprs;

struct Expr {
    ExprKind kind;
    Word word;
    uint32_t token;
    uint32_t first, end; /* all of its tokens, with any parentheses; 0 for a part of a postfix chain */
    bool may_write;      /* it holds an assignment or a call */
    bool no_diff;        /* a call whose outputs are constants */
    Expr *left, *right;
    Exprs items;
    const Type *type;
    Path path;
    Value *value, *wide; /* of a literal; `wide` is set where it takes the type of its context */
};

struct Body {
    Function *function; /* NULL in a scratch body */
    Inst *exit;
    Value *result;
    Operand object;
    bool writes_object;
    unsigned failures;
    Map *literals; /* see Statement */
};

/* parse.c, numbers.c */
Expr *parse_expression(Front *front);
Expr *parse_assignment(Front *front);
Expr *parse_initializer(Front *front);
/* A name, or derivative operators around one. */
Expr *parse_callee(Front *front);
/* `*rest` is what the token holds after the number: the `xxx` of `1.0.xxx`. */
void read_number(Front *front, Expr *literal, const char **rest);
/* Such as Slang's `0x1p-24`, which HLSL lacks. */
bool is_hexadecimal_real(const Front *front, uint32_t token);
/* The constant of 64 bits, as a literal of the first type that holds it. */
Operand integer_literal(Front *front, const Value *wide, uint32_t token);
Op binary_op(Word word);

/* statics.c */
/* Makes a global of it, if that can be done. */
void move_static(Front *front, const Decl *local);
/* That global, or NULL. */
Decl *moved_static(const Front *front, const Decl *local);

/* expressions.c */
Operand lower(Front *front, const Expr *expr);
Operands lower_all(Front *front, Exprs exprs);
/* Goes on in a new body that nothing will use. */
void begin_scratch(Front *front);
/* The integer constant at the cursor. */
Value *parse_constant(Front *front, const char *what);
/* Likewise, but what it gives may be no constant. */
Value *parse_fixed_value(Front *front);

/* statements.c, loops.c, locals.c */
/* Into `function`, from the definition. Gives whether a method writes its object. */
bool lower_body(Front *front, Decl *definition, Function *function);
void lower_statement(Front *front);
void lower_scoped_statement(Front *front);
void lower_simple_statement(Front *front);
/* `attributes` is the first token of the statement. */
void lower_loop(Front *front, uint32_t attributes);
void lower_switch(Front *front);
Expr *parse_condition(Front *front);
void jump(Front *front, Op op, Inst *target);
void lower_discard(Front *front);
bool ends_in_jump(const Region *region);
/* By its shape, so its type need not be known. */
bool starts_declaration(Front *front, uint32_t at);
/* Whether `let` or `var` starts a declaration here. */
bool starts_let(Front *front, uint32_t at);
/* The variables that are declared at `at`, with no types yet; just one for a parameter. The cursor ends after them. */
Decls declare_variables(Front *front, uint32_t at, bool is_parameter);
void lower_declaration(Front *front);

#endif
