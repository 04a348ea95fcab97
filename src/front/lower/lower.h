/* Inside bodies. Statements are lowered as they are parsed; an expression is first parsed into a tree, with its names
 * looked up. */
#ifndef DSHADE_FRONT_LOWER_LOWER_H
#define DSHADE_FRONT_LOWER_LOWER_H

#include "front/reader.h"

typedef struct Expr Expr;
typedef struct Accessor Accessor;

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
    const Accessor *accessor; /* a property or a subscript, in place of `place` */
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
    bool may_write; /* it holds an assignment or a call */
    bool no_diff;   /* a call whose outputs are constants */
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
};

/* parse.c, numbers.c */
Expr *parse_expression(Front *front);
Expr *parse_assignment(Front *front);
Expr *parse_initializer(Front *front);
/* A name, or derivative operators around one. */
Expr *parse_callee(Front *front);
/* `*rest` is what the token holds after the number: the `xxx` of `1.0.xxx`. */
void read_number(Front *front, Expr *literal, const char **rest);
/* The constant of 64 bits, as a literal of the first type that holds it. */
Operand integer_literal(Front *front, const Value *wide, uint32_t token);
Op binary_op(Word word);

/* operands.c */
Operand of_value(Value *value, uint32_t token);
Operand of_place(Value *place, const Type *type, uint32_t token);
Operand of_nothing(Front *front, uint32_t token);
/* Gives what is built next the place of `token`. */
Builder *builder_on(Front *front, uint32_t token);
bool is_assignable(Operand operand);
Operand this_object(Front *front, uint32_t token);
Value *load(Front *front, Operand operand);
/* The same, with its value read now. */
Operand loaded(Front *front, Operand operand);
void store(Front *front, Operand target, Value *value);
void note_write(Front *front, Operand target);
Operand member_of(Front *front, Operand whole, Name name, uint32_t token);
Operand element_of(Front *front, Operand whole, Operand index);
Value *detached(Front *front, Value *value);

/* convert.c */
#define NO_CONVERSION UINT64_MAX
/* Below this, only a literal has taken its type. */
enum { COST_OF_CHANGE = 1 << 8 };
uint64_t conversion_cost(Front *front, Operand from, const Type *to);
Value *convert(Front *front, Operand from, const Type *to);
Value *cast(Front *front, Operand from, const Type *to);
/* In the same shape. */
Value *convert_scalar(Front *front, Operand from, Scalar scalar);
Value *as_condition(Front *front, Operand operand);
/* What all of these numeric operands are converted to. */
const Type *common_type(Front *front, const Operand *operands, size_t count);
/* To `type`, except that a scalar stays one, for the builder to spread. */
Value *convert_lanes(Front *front, Operand from, const Type *type);

/* construct.c */
/* A `type` of all the scalars in `pieces`, in order. An array's length may be left out. */
Value *assemble(Front *front, const Type *type, Operands pieces, bool may_drop, uint32_t token);
Value *fill(Front *front, const Type *type, Operand scalar);
Operand construct(Front *front, const Type *type, Operands arguments, uint32_t token);
/* With no `type`, the initializer's own. */
Value *lower_initializer(Front *front, const Type *type, const Expr *initializer);

/* expressions.c */
Operand lower(Front *front, const Expr *expr);
Operands lower_all(Front *front, Exprs exprs);
/* Goes on in a new body that nothing will use. */
void begin_scratch(Front *front);
/* The integer constant at the cursor. */
Value *parse_constant(Front *front, const char *what);

/* operators.c */
Operand apply_binary(Front *front, Word word, Operand left, Operand right, uint32_t token);
Operand apply_unary(Front *front, Word word, Operand operand, uint32_t token);
/* As HLSL's mul. */
Value *multiply(Front *front, Operand left, Operand right, uint32_t token);

/* choices.c */
/* `left && right` or `left || right`. */
Operand lower_logic(Front *front, const Expr *expr, Operand left);
Operand lower_choice(Front *front, const Expr *expr);
Operand select_lanes(Front *front, Operand condition, Operand then, Operand otherwise);
bool short_circuits(const Front *front);

/* overloads.c */
typedef struct Candidate {
    Decl *decl;         /* whose signature the arguments are held against, or else */
    Function *function; /* whose parameters they are */
    uint64_t cost;
    bool ambiguous;
} Candidate;

typedef struct Call {
    Path path;
    Operands arguments;
    VEC(DerivativeKind) operators; /* outermost first */
    bool with_object;              /* a method's object is the first argument */
} Call;

/* The best overload; one with neither decl nor function where none fits. */
Candidate choose_overload(Front *front, const Call *call);
_Noreturn void fail_overload(Front *front, const Call *call, Candidate best);
/* With no arguments yet. */
Call call_of(Front *front, const Expr *callee);
/* The instance of a function template that such arguments call, or NULL. */
Decl *instance_for(Front *front, Decl *pattern, const Call *call);
Function *chosen_function(Front *front, Candidate candidate);
/* The derivative that a call of `fwd_diff(f)` or `bwd_diff(f)` means. */
Function *choose_derivative(Front *front, const Call *call);
/* The arguments that a call of `function` would have. */
Operands arguments_for(Front *front, const Function *function, uint32_t token);
/* "(float, int)" */
const char *spell_arguments(Front *front, Operands arguments);

/* calls.c */
Operand lower_call(Front *front, const Expr *call);
Operand call_function(Front *front, Function *function, Operands arguments, uint32_t token, bool no_diff);
/* The method of `object` that `path` names. */
Operand call_member(Front *front, Operand object, Path path, Operands arguments, bool no_diff);
/* With no `object`, a method is called on the current one. */
Operand call_chosen(Front *front, const Call *call, Candidate best, const Operand *object, bool no_diff);
/* A struct's `operator+` and the like; the object is the first argument. */
Operand call_operator(Front *front, const char *symbol, Operands arguments, uint32_t token);

/* aliasing.c */
/* The object is the first argument. */
void note_object(Front *front, Function *method, Operands arguments, uint32_t token);

/* intrinsics.c, expansions.c, externals.c */
typedef Operand Expander(Front *front, const Operand *arguments, uint32_t token);

/* What the name of one of the language's functions stands for: a row of ir/built_in_table.h, which stays a call; or
 * else several operations; or else one. */
typedef struct Intrinsic {
    const BuiltInForm *form;
    BuiltIn built_in;
    Expander *expand;
    Op op;
    const struct Intrinsic *other; /* of the same name */
} Intrinsic;

void declare_built_ins(Front *front);
void declare_expansions(Front *front);
void declare_externals(Front *front);
/* A function that is lowered to operations. `letters` are as in a BuiltInForm. */
void add_lowered(Front *front, const char *name, const char *letters, Intrinsic intrinsic);
void add_intrinsic(Front *front, Intrinsic intrinsic);
/* The function of that name that takes so many arguments, or NULL. */
const Intrinsic *find_built_in(const Front *front, Name name, size_t count);
Operand apply_op(Front *front, Op op, const Operand *arguments, uint32_t token);
Operand call_built_in(Front *front, const Path *path, Operands arguments, bool no_diff);
/* A built-in as a Function, for a rule or an operator to apply to. */
Function *built_in_function(Front *front, const Path *path, Operands arguments);
/* The same Function each time for one name and one list of types. It is new where `result` is NULL. */
Function *declare_built_in(Front *front, const BuiltInForm *form, Name name, Operands arguments);
/* A built-in that stays a call. With no form, it takes the first that the language has. */
Function *external_function(Front *front, Intrinsic intrinsic, const Path *path, Operands arguments);
/* The object is the first argument. */
Operand call_resource_method(Front *front, const Path *path, Operands arguments, bool no_diff);
Operand length_of_buffer(Front *front, Operand array, uint32_t token);
/* To or from a buffer reference. */
Value *convert_address(Front *front, Operand from, const Type *to, uint32_t token);
/* gl_WorkGroupSize, as constants where the file gives it as numbers. */
Value *group_size_value(Front *front, uint32_t token);
/* gl_FragCoord and the like, or NULL. */
Global *built_in_global(Front *front, Name name, uint32_t token);

/* globals.c */
/* That of its initializer, in the current body. */
Value *first_value(Front *front, Decl *decl, bool wants_constant);

/* pairs.c */
/* `prefix`, then the type as part of an identifier. */
Name stem_for(Front *front, const char *prefix, const char *spelling);
/* The type that diffPair makes of `primal`. */
const Type *pair_for(Front *front, const Path *path, Operand primal);
Value *make_pair(Front *front, const Type *pair, Operands arguments, uint32_t token);
/* dzero or dadd. */
Value *apply_differential(Front *front, Word word, const Type *type, Operands arguments, uint32_t token);
/* Those as generated functions, for text that stays. The makers that are `overloaded` all have one name. */
Function *pair_maker(Front *front, const Type *pair, size_t count, bool overloaded);
Function *differential_helper(Front *front, Word word, const Type *type, uint32_t token);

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

/* vocabulary.c */
typedef struct Survey {
    const Passage *passage;
    uint32_t at, next;
    TypeList pairs;              /* that the passage has spoken of */
    VEC(uint32_t) untyped_pairs; /* each diffPair whose arguments are not understood */
} Survey;

/* Takes out any vocabulary that starts at `at`, and may move `next` on. `data` is a Survey. */
void edit_vocabulary(Front *front, void *data);
void mention_type(Front *front, Survey *survey, uint32_t first, uint32_t end, const Type *type);
void edit_untyped_pairs(Front *front, void *data);
void mention_text(Front *front, const Survey *survey, uint32_t first, uint32_t end, const char *text);

#endif
