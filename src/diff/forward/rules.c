/* The rules of sums, products and the operations with kinks. */
#include "diff/forward/rule.h"
#include "ir/fold.h"

static const double PI = 3.14159265358979323846;

Value *rule_number(const Rule *rule, double real)
{
    Module *module = rule->builder->module;
    return constant(module, type_scalar(module->types, R->type->scalar), real);
}

Value *as_factor(const Rule *rule, Value *value, const char *name)
{
    return name_value(value, intern(rule->builder->module->context, name), true);
}

Value *where(const Rule *rule, Value *condition, Value *value)
{
    return SELECT(condition, value, zero(rule->builder->module, value->type));
}

Value *where_positive(const Rule *rule, Value *tested, Value *value)
{
    return range_of(tested).low > 0 ? value : where(rule, BINARY(GREATER, tested, rule_number(rule, 0)), value);
}

unsigned infinities(const Rule *rule, size_t operand)
{
    return rule->x[operand].taint & TAINT_INFINITE;
}

static Value *bilinear(const Rule *rule, Op op)
{
    Value *left = build2(rule->builder, op, D(0), X(1));
    return ADD(left, build2(rule->builder, op, X(0), D(1)));
}

Value *twice_product(Builder *builder, Op op, Value *tangent, Value *factor)
{
    Module *module = builder->module;
    const Type *type = factor->type;
    if (!scalar_is_narrow(type->scalar))
        return build2(builder, OP_MUL, constant(module, type_scalar(module->types, type->scalar), 2),
                      build2(builder, op, tangent, factor));
    /* A gradient or a constant beside the square may be too large to double in a half. Twice the factor always fits,
     * and doubling it as a float keeps drivers from moving the 2. */
    Value *wide = build_widened(builder, factor);
    return build2(builder, op, tangent, build_convert(builder, type, build2(builder, OP_ADD, wide, wide)));
}

static Value *product(const Rule *rule, Op op)
{
    return X(0) == X(1) && D(0) == D(1) ? twice_product(rule->builder, op, D(0), X(0)) : bilinear(rule, op);
}

/* A spread scalar is passed to a helper as the scalar. */
static Value *narrowed(const Rule *rule, Value *value)
{
    Value *scalar = uniform_scalar(rule->builder->module, value);
    return scalar ? scalar : value;
}

/* Lane by lane, as neither language has one `?:` for vectors. `share` gets one lane of each parameter. */
static Value *build_share(Builder *builder, const Helper *helper, Value **x, size_t count,
                          Value *share(const Rule *, Op, Value **))
{
    const Type *type = x[count - 1]->type;
    Value *parts[4] = {0}, *lane[4] = {0};
    for (uint32_t i = 0; i < type->count; i++) {
        for (size_t k = 0; k < count; k++)
            lane[k] = x[k]->type->kind == TYPE_SCALAR ? x[k] : build_part(builder, x[k], i);
        parts[i] = type->kind == TYPE_SCALAR ? share(HELPER_RULE, (Op)helper->variant, lane)
                                             : build_helper_call(builder, helper, (Values){lane, count, 0});
    }
    return type->kind == TYPE_SCALAR ? parts[0] : build_construct(builder, type, (Values){parts, type->count, 0});
}

/* An operand wins over a NaN, where no comparison of the two holds. In GLSL that may depend on the order of the
 * operands, which is lost here, so the NaN is asked for too. That alone would not do: compilers of HLSL may fold the
 * question. */
static Value *extreme_share(const Rule *rule, Op op, Value **x)
{
    Value *ties = BINARY(EQUAL, x[0], x[1]), *half = MUL(rule_number(rule, 0.5), x[2]);
    Value *wins = BINARY(EQUAL, build2(rule->builder, op, x[0], x[1]), x[0]);
    return SELECT(ties, half, where(rule, BINARY(OR, wins, UNARY(IS_NAN, x[1])), x[2]));
}

static Value *build_extreme_share(Builder *builder, const Helper *helper, Value **x)
{
    return build_share(builder, helper, x, 3, extreme_share);
}

static const Helper MIN_SHARE = {
    "min_share",         "x other d", "What x gets of the derivative d of min(x, other): all, none, or half at a tie.",
    build_extreme_share, OP_MIN,      .transposed = &MIN_SHARE,
    .selects = true};
static const Helper MAX_SHARE = {
    "max_share",         "x other d", "What x gets of the derivative d of max(x, other): all, none, or half at a tie.",
    build_extreme_share, OP_MAX,      .transposed = &MAX_SHARE,
    .selects = true};

static Value *extreme(const Rule *rule, const Helper *share)
{
    Value *first = is_number(D(0), 0) ? D(0) : CALL(*share, X(0), narrowed(rule, X(1)), D(0));
    return is_number(D(1), 0) ? first : ADD(first, CALL(*share, X(1), narrowed(rule, X(0)), D(1)));
}

/* Neither language has one `&&` for vectors that all its compilers take. */
static Value *where_both(const Rule *rule, Value *a, Value *b, Value *value)
{
    return a->type->kind == TYPE_SCALAR ? where(rule, BINARY(AND, a, b), value) : where(rule, a, where(rule, b, value));
}

static Value *clamp_share(const Rule *rule, Op op, Value **x)
{
    (void)op;
    Value *above = BINARY(GREATER_EQUAL, x[0], x[1]);
    return where(rule, BINARY(AND, above, BINARY(LESS_EQUAL, x[0], x[2])), x[3]);
}

static Value *build_clamp_share(Builder *builder, const Helper *helper, Value **x)
{
    return build_share(builder, helper, x, 4, clamp_share);
}

static Value *within(const Rule *rule, Value *low, Value *high)
{
    static const Helper share = {
        "clamp_share",     "x low high d",       "What x gets of the derivative d of clamp(x, low, high).",
        build_clamp_share, .transposed = &share, .selects = true};
    Value *x[] = {X(0), narrowed(rule, low), narrowed(rule, high), D(0)};
    return R->type->kind == TYPE_SCALAR ? clamp_share(rule, OP_CLAMP, x) : CALL(share, x[0], x[1], x[2], x[3]);
}

static Value *clamped(const Rule *rule)
{
    Value *tangent = within(rule, X(1), X(2));
    Value *below = UNARY(NOT, BINARY(GREATER_EQUAL, X(0), X(1)));
    tangent = ADD(tangent, where_both(rule, below, BINARY(LESS_EQUAL, X(1), X(2)), D(1)));
    return ADD(tangent, where(rule, BINARY(GREATER, BINARY(MAX, X(0), X(1)), X(2)), D(2)));
}

/* How far `x[2]` has come from the lower edge; or, with `is_rest`, how far it has to go. The second is not 1 minus the
 * first, which has few digits left near the upper edge. */
static Value *ramp(const Rule *rule, Value *const *x, bool is_rest)
{
    Value *width = SUB(x[1], x[0]);
    return UNARY(SATURATE, DIV(is_rest ? SUB(x[1], x[2]) : SUB(x[2], x[0]), width));
}

static Value *build_smoothstep_slope(Builder *builder, const Helper *helper, Value **x)
{
    const Rule *rule = HELPER_RULE;
    Value *t = as_factor(rule, ramp(rule, x, false), "t"), *rest = as_factor(rule, ramp(rule, x, true), "rest");
    Value *bump = as_factor(rule, MUL(MUL(rule_number(rule, 6), t), rest), "bump");
    return where_positive(rule, bump, DIV(bump, SUB(x[1], x[0])));
}

static Value *smooth_step(const Rule *rule)
{
    static const Helper slope = {"smoothstep_slope", "low high x", "The slope of smoothstep in x.",
                                 .build = build_smoothstep_slope};
    Value *x[] = {narrowed(rule, X(0)), narrowed(rule, X(1)), narrowed(rule, X(2))};
    Value *moved = SUB(D(2), MUL(D(0), ramp(rule, x, true)));
    moved = SUB(moved, MUL(D(1), ramp(rule, x, false)));
    return absorbing(rule, (rule->x[0].taint | rule->x[1].taint | rule->x[2].taint) & TAINT_OF_VALUE, moved,
                     CALL(slope, x[0], x[1], x[2]));
}

static Value *interpolation(const Rule *rule)
{
    Value *tangent = MUL(D(0), SUB(rule_number(rule, 1), X(2)));
    tangent = ADD(tangent, MUL(D(1), X(2)));
    return ADD(tangent, MUL(D(2), SUB(X(1), X(0))));
}

static Value *faced(const Rule *rule)
{
    Value *keeps = BINARY(LESS, BINARY(DOT, X(2), X(1)), rule_number(rule, 0));
    return SELECT(keeps, D(0), UNARY(NEG, D(0)));
}

/* The quotient is taken from the result, so that the two agree at a jump. */
static Value *remainder_of(const Rule *rule)
{
    Value *part = DIV(R, X(1));
    return ADD(D(0), MUL(D(1), UNARY(ROUND, SUB(part, DIV(X(0), X(1))))));
}

Value *apply_rule(const Rule *rule, Op op)
{
    Builder *builder = rule->builder;
    /* clang-format off */
    switch (op) {
    case OP_ADD:
    case OP_SUB: return build2(builder, op, D(0), D(1));
    case OP_NEG:
    case OP_COPY:
    case OP_SUM:
    case OP_TRANSPOSE: return build1(builder, op, D(0));
    case OP_MUL:
    case OP_DOT: return product(rule, op);
    case OP_CROSS:
    case OP_MATMUL:
    case OP_OUTER: return bilinear(rule, op);
    case OP_MAD: return ADD(bilinear(rule, OP_MUL), D(2));
    case OP_CONVERT: return build_convert(builder, R->type, D(0));
    case OP_SELECT: return build3(builder, op, X(0), D(1), D(2));
    /* The product's own rule, except where the guard had a NaN to remove. */
    case OP_GUARD: return where(rule, BINARY(EQUAL, R, X(1)), D(1));
    case OP_WITH_SLOPE: return D(1);
    case OP_CAP: return where(rule, BINARY(EQUAL, R, X(0)), D(0));
    case OP_ABS: return MUL(D(0), UNARY(SIGN, X(0)));
    case OP_FRAC: return D(0);
    case OP_FMOD:
    case OP_MOD: return remainder_of(rule);
    case OP_MIN: return extreme(rule, &MIN_SHARE);
    case OP_MAX: return extreme(rule, &MAX_SHARE);
    case OP_CLAMP: return clamped(rule);
    case OP_SATURATE: return within(rule, rule_number(rule, 0), rule_number(rule, 1));
    case OP_SMOOTHSTEP: return smooth_step(rule);
    case OP_LERP: return interpolation(rule);
    case OP_RADIANS: return MUL(D(0), rule_number(rule, PI / 180));
    case OP_DEGREES: return MUL(D(0), rule_number(rule, 180 / PI));
    case OP_SIN: return MUL(D(0), UNARY(COS, X(0)));
    case OP_COS: return UNARY(NEG, MUL(D(0), UNARY(SIN, X(0))));
    case OP_TAN: return MUL(D(0), ADD(rule_number(rule, 1), MUL(R, R)));
    case OP_SINH: return MUL(D(0), UNARY(COSH, X(0)));
    case OP_COSH: return MUL(D(0), UNARY(SINH, X(0)));
    case OP_FACEFORWARD: return faced(rule);
    case OP_LENGTH: case OP_DISTANCE: case OP_NORMALIZE: case OP_REFLECT: case OP_REFRACT: case OP_DETERMINANT:
    case OP_INVERSE:
        return apply_geometric_rule(rule, op);
    case OP_DIV: case OP_RCP: case OP_RSQRT: case OP_SQRT: case OP_POW: case OP_EXP: case OP_EXP2: case OP_LOG:
    case OP_LOG2: case OP_LOG10: case OP_ASIN: case OP_ACOS: case OP_ATAN: case OP_ATAN2: case OP_TANH:
    case OP_ASINH: case OP_ACOSH: case OP_ATANH:
        return apply_power_rule(rule, op);
    /* These are flat, or give no floats. */
    case OP_SIGN: case OP_FLOOR: case OP_CEIL: case OP_TRUNC: case OP_ROUND: case OP_ROUND_EVEN: case OP_STEP:
    case OP_REM: case OP_AND: case OP_OR: case OP_NOT: case OP_BIT_AND: case OP_BIT_OR: case OP_BIT_XOR:
    case OP_BIT_NOT: case OP_SHIFT_LEFT: case OP_SHIFT_RIGHT: case OP_EQUAL: case OP_NOT_EQUAL: case OP_LESS:
    case OP_LESS_EQUAL: case OP_GREATER: case OP_GREATER_EQUAL: case OP_IS_NAN: case OP_IS_INF: case OP_IS_FINITE:
    case OP_ANY: case OP_ALL: case OP_BITCAST: case OP_DETACH:
    /* composite_tangent has the rules of these. */
    case OP_CONSTRUCT: case OP_SPLAT: case OP_EXTRACT: case OP_INSERT: case OP_SWIZZLE: case OP_SET_LANES:
    CASES_OF(CONTROL) case OP_COUNT: break;
    }
    /* clang-format on */
    return NULL;
}

Value *tangent_of(Builder *builder, Mode mode, const Inst *inst, const Dual *x, Value *result)
{
    if (inst->op <= OP_SET_LANES)
        return composite_tangent(builder, inst, x);
    return apply_rule(&(Rule){builder, mode, x, result}, inst->op);
}
