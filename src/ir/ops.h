/* The table of operations. An intrinsic is one row here. The build then fails until it has its rule in
 * diff/forward/rules.c, and its cases in the interpreter and in the SPIR-V writer. */
#ifndef DSHADE_IR_OPS_H
#define DSHADE_IR_OPS_H

#include "base/dialect.h"

/* How the result's type follows from the operands'. */
typedef enum Shape {
    SHAPE_OWN,      /* see the row's comment */
    SHAPE_LANEWISE, /* operands and result of one scalar, vector or matrix type */
    SHAPE_TEST,     /* likewise, with a result of bools */
    SHAPE_VECTOR,   /* operands and result of one vector or scalar type, and lanes mix */
    SHAPE_REDUCE,   /* likewise, with a scalar result */
} Shape;

enum {
    FLOATS = 1 << 0, /* takes floats only */
    COMMUTES = 1 << 1,
    FLAT = 1 << 2,      /* its derivative is zero */
    NAN_AT = 1 << 3,    /* a NaN for some finite operands */
    POLE = 1 << 4,      /* an infinity at some finite operands */
    OVERFLOWS = 1 << 5, /* an infinity for all operands past a modest size */
    ABSORBS = 1 << 6,   /* finite for an infinite operand, with slope zero */
    BOUNDED = 1 << 7,   /* finite whatever its operands */
    PINNED = 1 << 8,    /* never shared, moved or folded */
};

/* X(name, HLSL function, GLSL function, operator of both, operands (-1: any number), shape, flags) */
/* clang-format off */
#define COMPOSITE_OPERATIONS(X) \
    /* A path is one integer for each step down; a field's is a constant. */ \
    X(CONSTRUCT,   NULL, NULL, NULL, -1, OWN, 0) /* a vector of scalars and vectors; else one operand for each part */ \
    X(SPLAT,       NULL, NULL, NULL,  1, OWN, 0) /* a scalar in every place of a vector or matrix */ \
    X(EXTRACT,     NULL, NULL, NULL, -1, OWN, 0) /* (whole, path...) */ \
    X(INSERT,      NULL, NULL, NULL, -1, OWN, 0) /* (whole, part, path...) gives the changed whole */ \
    X(SWIZZLE,     NULL, NULL, NULL,  1, OWN, 0) /* `lanes` of a vector */ \
    X(SET_LANES,   NULL, NULL, NULL,  2, OWN, 0) /* (whole, part) gives the whole with `lanes` changed */ \
    X(CONVERT,     NULL, NULL, NULL,  1, OWN, 0) /* to another scalar, in the same shape */ \
    X(BITCAST,     NULL, NULL, NULL,  1, OWN, 0) /* likewise, between float, int and uint */ \
    X(COPY,        NULL, NULL, NULL,  1, OWN, 0) /* the same value, in another of the user's variables */ \
    X(DETACH,      NULL, NULL, NULL,  1, OWN, 0) /* the same value, with no gradient */ \
    X(SELECT,      NULL, NULL, NULL,  3, OWN, 0) /* (one bool or one for each lane, if true, if false) */

#define CONTROL_OPERATIONS(X) \
    X(IF,          NULL, NULL, NULL,  1, OWN, PINNED) /* its results are the yields of the region that ran */ \
    X(LOOP,        NULL, NULL, NULL, -1, OWN, PINNED) /* see Counter */ \
    X(CALL,        NULL, NULL, NULL, -1, OWN, 0)      /* see Function */ \
    X(NOTE,        NULL, NULL, NULL,  0, OWN, PINNED) /* a comment for the reader */ \
    /* Memory. A place is a VARIABLE, a GLOBAL, a value of resource type, or an ELEMENT of a place. */ \
    X(GLOBAL,      NULL, NULL, NULL,  0, OWN, 0) \
    X(ELEMENT,     NULL, NULL, NULL,  2, OWN, 0)      /* (place, one step of a path) */ \
    X(LOAD,        NULL, NULL, NULL,  1, OWN, 0) \
    X(STORE,       NULL, NULL, NULL,  2, OWN, PINNED) /* (place, value): into `lanes` of it, if there are any */ \
    X(DISCARD,     NULL, NULL, NULL,  0, OWN, PINNED) \
    /* Source form only: ir/structure.c and ir/promote.c remove these. */ \
    X(VARIABLE,    NULL, NULL, NULL,  0, OWN, PINNED) \
    X(BLOCK,       NULL, NULL, NULL,  0, OWN, PINNED) /* runs its region once */ \
    X(REPEAT,      NULL, NULL, NULL,  0, OWN, PINNED) /* runs its body, then its step, until a jump leaves */ \
    X(BREAK,       NULL, NULL, NULL,  0, OWN, PINNED) /* leaves `target`, a BLOCK or a REPEAT */ \
    X(CONTINUE,    NULL, NULL, NULL,  0, OWN, PINNED) /* goes to the step of `target` */

/* Each lane of the result comes from the same lane of the operands. */
#define LANE_OPERATIONS(X) \
    /* Operators. */ \
    X(ADD,           NULL, NULL, "+",  2, LANEWISE, COMMUTES) \
    X(SUB,           NULL, NULL, "-",  2, LANEWISE, 0) \
    X(MUL,           NULL, NULL, "*",  2, LANEWISE, COMMUTES) \
    X(DIV,           NULL, NULL, "/",  2, LANEWISE, NAN_AT | POLE | ABSORBS) \
    X(REM,           NULL, NULL, "%",  2, LANEWISE, 0) /* of integers */ \
    X(NEG,           NULL, NULL, "-",  1, LANEWISE, 0) \
    X(AND,           NULL, NULL, "&&", 2, LANEWISE, COMMUTES) /* both sides have been evaluated */ \
    X(OR,            NULL, NULL, "||", 2, LANEWISE, COMMUTES) \
    X(NOT,           NULL, "not", "!", 1, LANEWISE, 0) \
    X(BIT_AND,       NULL, NULL, "&",  2, LANEWISE, COMMUTES) \
    X(BIT_OR,        NULL, NULL, "|",  2, LANEWISE, COMMUTES) \
    X(BIT_XOR,       NULL, NULL, "^",  2, LANEWISE, COMMUTES) \
    X(BIT_NOT,       NULL, NULL, "~",  1, LANEWISE, 0) \
    X(SHIFT_LEFT,    NULL, NULL, "<<", 2, LANEWISE, 0) \
    X(SHIFT_RIGHT,   NULL, NULL, ">>", 2, LANEWISE, 0) \
    X(EQUAL,         NULL, "equal",            "==", 2, TEST, COMMUTES) \
    X(NOT_EQUAL,     NULL, "notEqual",         "!=", 2, TEST, COMMUTES) \
    X(LESS,          NULL, "lessThan",         "<",  2, TEST, 0) \
    X(LESS_EQUAL,    NULL, "lessThanEqual",    "<=", 2, TEST, 0) \
    X(GREATER,       NULL, "greaterThan",      ">",  2, TEST, 0) \
    X(GREATER_EQUAL, NULL, "greaterThanEqual", ">=", 2, TEST, 0) \
    /* Intrinsics. */ \
    X(ABS,         "abs",         "abs",          NULL, 1, LANEWISE, 0) \
    X(SIGN,        "sign",        "sign",         NULL, 1, LANEWISE, FLAT | BOUNDED) /* of its operand's type */ \
    X(FLOOR,       "floor",       "floor",        NULL, 1, LANEWISE, FLOATS | FLAT) \
    X(CEIL,        "ceil",        "ceil",         NULL, 1, LANEWISE, FLOATS | FLAT) \
    X(TRUNC,       "trunc",       "trunc",        NULL, 1, LANEWISE, FLOATS | FLAT) \
    X(ROUND,       "round",       "round",        NULL, 1, LANEWISE, FLOATS | FLAT) \
    X(ROUND_EVEN,  NULL,          "roundEven",    NULL, 1, LANEWISE, FLOATS | FLAT) \
    X(FRAC,        "frac",        "fract",        NULL, 1, LANEWISE, FLOATS) \
    X(FMOD,        "fmod",        NULL,           NULL, 2, LANEWISE, FLOATS | NAN_AT) \
    X(MOD,         NULL,          "mod",          NULL, 2, LANEWISE, FLOATS | NAN_AT) \
    X(MIN,         "min",         "min",          NULL, 2, LANEWISE, 0) \
    X(MAX,         "max",         "max",          NULL, 2, LANEWISE, 0) \
    X(CLAMP,       "clamp",       "clamp",        NULL, 3, LANEWISE, 0) \
    X(SATURATE,    "saturate",    NULL,           NULL, 1, LANEWISE, FLOATS | BOUNDED) \
    X(STEP,        "step",        "step",         NULL, 2, LANEWISE, FLOATS | FLAT | BOUNDED) \
    X(SMOOTHSTEP,  "smoothstep",  "smoothstep",   NULL, 3, LANEWISE, FLOATS | BOUNDED) \
    X(LERP,        "lerp",        "mix",          NULL, 3, LANEWISE, FLOATS) \
    X(MAD,         "mad",         "fma",          NULL, 3, LANEWISE, 0) \
    X(RCP,         "rcp",         NULL,           NULL, 1, LANEWISE, FLOATS | POLE | ABSORBS) \
    X(SQRT,        "sqrt",        "sqrt",         NULL, 1, LANEWISE, FLOATS | NAN_AT) \
    X(RSQRT,       "rsqrt",       "inversesqrt",  NULL, 1, LANEWISE, FLOATS | NAN_AT | POLE | ABSORBS) \
    X(POW,         "pow",         "pow",          NULL, 2, LANEWISE, FLOATS | NAN_AT | POLE | OVERFLOWS | ABSORBS) \
    X(EXP,         "exp",         "exp",          NULL, 1, LANEWISE, FLOATS | OVERFLOWS | ABSORBS) \
    X(EXP2,        "exp2",        "exp2",         NULL, 1, LANEWISE, FLOATS | OVERFLOWS | ABSORBS) \
    X(LOG,         "log",         "log",          NULL, 1, LANEWISE, FLOATS | NAN_AT | POLE) \
    X(LOG2,        "log2",        "log2",         NULL, 1, LANEWISE, FLOATS | NAN_AT | POLE) \
    X(LOG10,       "log10",       NULL,           NULL, 1, LANEWISE, FLOATS | NAN_AT | POLE) \
    X(RADIANS,     "radians",     "radians",      NULL, 1, LANEWISE, FLOATS) \
    X(DEGREES,     "degrees",     "degrees",      NULL, 1, LANEWISE, FLOATS) \
    X(SIN,         "sin",         "sin",          NULL, 1, LANEWISE, FLOATS) \
    X(COS,         "cos",         "cos",          NULL, 1, LANEWISE, FLOATS) \
    X(TAN,         "tan",         "tan",          NULL, 1, LANEWISE, FLOATS | POLE) \
    X(ASIN,        "asin",        "asin",         NULL, 1, LANEWISE, FLOATS | NAN_AT) \
    X(ACOS,        "acos",        "acos",         NULL, 1, LANEWISE, FLOATS | NAN_AT) \
    X(ATAN,        "atan",        "atan",         NULL, 1, LANEWISE, FLOATS | ABSORBS) \
    X(ATAN2,       "atan2",       "atan",         NULL, 2, LANEWISE, FLOATS | ABSORBS) \
    X(SINH,        "sinh",        "sinh",         NULL, 1, LANEWISE, FLOATS | OVERFLOWS) \
    X(COSH,        "cosh",        "cosh",         NULL, 1, LANEWISE, FLOATS | OVERFLOWS) \
    X(TANH,        "tanh",        "tanh",         NULL, 1, LANEWISE, FLOATS | ABSORBS) \
    X(ASINH,       NULL,          "asinh",        NULL, 1, LANEWISE, FLOATS) \
    X(ACOSH,       NULL,          "acosh",        NULL, 1, LANEWISE, FLOATS | NAN_AT) \
    X(ATANH,       NULL,          "atanh",        NULL, 1, LANEWISE, FLOATS | NAN_AT | POLE) \
    X(IS_NAN,      "isnan",       "isnan",        NULL, 1, TEST,     FLOATS) \
    X(IS_INF,      "isinf",       "isinf",        NULL, 1, TEST,     FLOATS) \
    X(IS_FINITE,   "isfinite",    NULL,           NULL, 1, TEST,     FLOATS) \
    /* Only derivatives have these. */ \
    X(GUARD,       NULL, NULL, NULL, 2, LANEWISE, 0) /* (g, x), x being g times something: 0 where g is, even if x is NaN */ \
    X(WITH_SLOPE,  NULL, NULL, NULL, 2, LANEWISE, FLOATS) /* (x, y): the value of x, with the derivative of y */ \
    X(CAP,         NULL, NULL, NULL, 1, LANEWISE, FLOATS) /* the largest finite number in place of an infinity */

#define VECTOR_OPERATIONS(X) \
    X(ANY,         "any",         "any",          NULL, 1, REDUCE,   0) /* of bools */ \
    X(ALL,         "all",         "all",          NULL, 1, REDUCE,   0) \
    X(DOT,         "dot",         "dot",          NULL, 2, REDUCE,   COMMUTES) /* in a derivative, of matrices too */ \
    X(LENGTH,      "length",      "length",       NULL, 1, REDUCE,   FLOATS) \
    X(DISTANCE,    "distance",    "distance",     NULL, 2, REDUCE,   FLOATS) \
    X(CROSS,       "cross",       "cross",        NULL, 2, VECTOR,   FLOATS) \
    X(NORMALIZE,   "normalize",   "normalize",    NULL, 1, VECTOR,   FLOATS | NAN_AT) \
    X(REFLECT,     "reflect",     "reflect",      NULL, 2, VECTOR,   FLOATS) \
    X(REFRACT,     "refract",     "refract",      NULL, 3, VECTOR,   FLOATS) /* the last operand is a scalar */ \
    X(FACEFORWARD, "faceforward", "faceforward",  NULL, 3, VECTOR,   FLOATS) \
    /* Only derivatives have this. */ \
    X(SUM,         NULL, NULL, NULL, 1, REDUCE,   0) /* of all numbers of a vector or a matrix */

#define MATRIX_OPERATIONS(X) \
    X(MATMUL,      "mul",         NULL,           NULL, 2, OWN,      0) /* two matrices, or a matrix and a vector */ \
    X(OUTER,       NULL,          "outerProduct", NULL, 2, OWN,      FLOATS) /* row i is operand 1 times lane i of operand 0 */ \
    X(TRANSPOSE,   "transpose",   "transpose",    NULL, 1, OWN,      0) \
    X(DETERMINANT, "determinant", "determinant",  NULL, 1, OWN,      FLOATS) \
    X(INVERSE,     NULL,          "inverse",      NULL, 1, OWN,      FLOATS | NAN_AT | POLE)

#define OPERATIONS(X) \
    COMPOSITE_OPERATIONS(X) CONTROL_OPERATIONS(X) LANE_OPERATIONS(X) VECTOR_OPERATIONS(X) MATRIX_OPERATIONS(X)
/* clang-format on */

typedef enum Op {
#define X(name, ...) OP_##name,
    OPERATIONS(X)
#undef X
        OP_COUNT
} Op;

/* Each list is an enum of the same values too, so that a switch on `(LaneOp)op` needs no default. */
#define X(name, ...) MEMBER_OP_##name = OP_##name,
typedef enum CompositeOp { COMPOSITE_OPERATIONS(X) } CompositeOp;
typedef enum LaneOp { LANE_OPERATIONS(X) } LaneOp;
typedef enum VectorOp { VECTOR_OPERATIONS(X) } VectorOp;
typedef enum MatrixOp { MATRIX_OPERATIONS(X) } MatrixOp;
#undef X

/* The labels of all the rows of one list, as in `CASES_OF(LANE) return x;`. */
#define OP_AS_CASE(name, ...) case OP_##name:
#define CASES_OF(LIST) LIST##_OPERATIONS(OP_AS_CASE)

typedef struct OpInfo {
    const char *name;
    const char *function[2]; /* by Language */
    const char *symbol;
    int arity;
    Shape shape;
    unsigned flags;
} OpInfo;

const OpInfo *op_info(Op op);

#endif
