/* A tangent is made from the operands' tangents by the few linear operations that diff/transpose_operation.c knows.
 * Everything else goes into factors that depend on no tangent.
 *
 * Where a value is finite and its slope is not, the slope is selected to be 0. No rule adds an epsilon.
 *
 * C leaves the order of a call's arguments open, and the output must not depend on the C compiler. So at most one
 * argument of each call here builds anything. */
#include "diff/rules.h"

#include <math.h>

#include "ir/fold.h"
#include "opt/range.h"

static const double PI = 3.14159265358979323846;

typedef struct Rule {
    Builder *builder;
    Mode mode;
    const Dual *x;
    Value *result;
} Rule;

static Value *apply_rule(const Rule *rule, Op op);

#define UNARY(op, a) build1(rule->builder, OP_##op, a)
#define BINARY(op, a, b) build2(rule->builder, OP_##op, a, b)
#define ADD(a, b) BINARY(ADD, a, b)
#define SUB(a, b) BINARY(SUB, a, b)
#define MUL(a, b) BINARY(MUL, a, b)
#define DIV(a, b) BINARY(DIV, a, b)
#define X(i) (rule->x[i].value)
#define D(i) (rule->x[i].tangent)
#define R (rule->result)

static Value *number(const Rule *rule, double real)
{
    Module *module = rule->builder->module;
    return constant(module, type_scalar(module->types, R->type->scalar), real);
}

static Value *where(const Rule *rule, Value *condition, Value *value)
{
    return build3(rule->builder, OP_SELECT, condition, value, zero(rule->builder->module, value->type));
}

static Value *where_positive(const Rule *rule, Value *tested, Value *value)
{
    return range_of(tested).low > 0 ? value : where(rule, BINARY(GREATER, tested, number(rule, 0)), value);
}

static Value *one_minus_square(const Rule *rule, Value *x)
{
    return SUB(number(rule, 1), MUL(x, x));
}

static bool may_be_infinite(const Rule *rule, size_t operand)
{
    return rule->x[operand].taint & (TAINT_OVERFLOW | TAINT_POLE);
}

/* `tangent * slope`, where the slope may be 0 because the operand, and so its tangent, is infinite. Going backward
 * the product comes first, and the GUARD only tells the transposer that it may have been masked. */
static Value *absorbing(const Rule *rule, bool absorbs, Value *tangent, Value *slope)
{
    if (!absorbs || is_number(tangent, 0))
        return MUL(tangent, slope);
    return rule->mode == MODE_FORWARD ? BINARY(GUARD, slope, MUL(tangent, slope))
                                      : MUL(BINARY(GUARD, slope, tangent), slope);
}

static Value *absorbing_first(const Rule *rule, Value *slope)
{
    return absorbing(rule, may_be_infinite(rule, 0), D(0), slope);
}

static Value *bilinear(const Rule *rule, Op op)
{
    Value *left = build2(rule->builder, op, D(0), X(1));
    return ADD(left, build2(rule->builder, op, X(0), D(1)));
}

static Value *product(const Rule *rule, Op op)
{
    if (X(0) != X(1) || D(0) != D(1))
        return bilinear(rule, op);
    return MUL(number(rule, 2), build2(rule->builder, op, D(0), X(0)));
}

/* Where `sum` is `c + exp(u)` with a constant c: that exponential with the tangent of u, else nothing. Going forward,
 * their product overflows before the exponential does, so it must be divided by the sum first. */
static Dual exponential_in(const Rule *rule, Dual sum)
{
    const Inst *product = defined_by(sum.tangent, OP_MUL), *addition = defined_by(sum.value, OP_ADD);
    Value *power = product && addition ? product->operands.items[1] : NULL;
    bool fits = power && rule->mode == MODE_FORWARD && (sum.taint & TAINT_OVERFLOW) && defined_by(power, OP_EXP) &&
                (addition->operands.items[0] == power || addition->operands.items[1] == power);
    return fits ? (Dual){power, product->operands.items[0], 0} : (Dual){0};
}

/* `power * R`, where R is a quotient that an infinite `power` makes 0. Mesa 22 drops a test of R itself
 * for 0. */
static Value *times_quotient(const Rule *rule, Value *power)
{
    Value *fits = UNARY(NOT, UNARY(IS_INF, power));
    return where(rule, fits, MUL(power, R));
}

static Value *logarithm(const Rule *rule, double log_of_base)
{
    Dual power = exponential_in(rule, rule->x[0]);
    Value *below = MUL(number(rule, log_of_base), X(0));
    return power.value ? MUL(power.tangent, DIV(power.value, below)) : DIV(D(0), below);
}

static Value *reciprocal(const Rule *rule, size_t operand, bool absorbs)
{
    Dual power = exponential_in(rule, rule->x[operand]);
    if (power.value)
        return UNARY(NEG, MUL(power.tangent, MUL(times_quotient(rule, power.value), R)));
    return UNARY(NEG, MUL(absorbing(rule, absorbs, D(operand), R), R));
}

/* Dividing by a pole is as common as absorbing one is rare, unless the numerator has none of its own. */
static Value *quotient(const Rule *rule)
{
    unsigned above = rule->x[0].taint, below = rule->x[1].taint;
    bool absorbs = (below & TAINT_OVERFLOW) || ((below & TAINT_POLE) && !(above & TAINT_POLE));
    if (is_number(X(0), 1))
        return reciprocal(rule, 1, absorbs);
    Dual power = exponential_in(rule, rule->x[1]);
    Value *lost =
        power.value ? MUL(power.tangent, times_quotient(rule, power.value)) : absorbing(rule, absorbs, D(1), R);
    return DIV(SUB(D(0), lost), X(1));
}

static Value *slope_in_base(const Rule *rule)
{
    Range exponent = range_of(X(1));
    if (exponent.low == 0 && exponent.high == 0)
        return X(1);
    Value *slope = MUL(X(1), BINARY(POW, X(0), SUB(X(1), number(rule, 1))));
    if (exponent.low > 1 || exponent.high < 0 || range_of(X(0)).low > 0)
        return slope;
    Value *at_zero = where(rule, BINARY(EQUAL, X(1), number(rule, 1)), constant(rule->builder->module, R->type, 1));
    at_zero = build3(rule->builder, OP_SELECT, BINARY(GREATER, X(1), number(rule, 1)), slope, at_zero);
    return build3(rule->builder, OP_SELECT, BINARY(EQUAL, X(0), number(rule, 0)), at_zero, slope);
}

static Value *power(const Rule *rule)
{
    bool may_vanish = range_of(X(1)).low <= 0;
    Value *by_base = absorbing(rule, may_vanish && may_be_infinite(rule, 0), D(0), slope_in_base(rule));
    Value *slope = where_positive(rule, X(0), MUL(R, UNARY(LOG, X(0))));
    if (may_be_infinite(rule, 0))
        slope = where_positive(rule, R, slope);
    return ADD(by_base, absorbing(rule, may_be_infinite(rule, 1), D(1), slope));
}

static Value *angle_of_point(const Rule *rule)
{
    Value *squared = MUL(X(1), X(1));
    squared = ADD(squared, MUL(X(0), X(0)));
    Value *turn = MUL(D(0), X(1));
    turn = SUB(turn, MUL(D(1), X(0)));
    Value *scale = where_positive(rule, squared, DIV(number(rule, 1), squared));
    return absorbing(rule, may_be_infinite(rule, 0) || may_be_infinite(rule, 1), turn, scale);
}

/* The share of one operand of `min` or `max`. An operand wins over a NaN, where no comparison of the two holds. */
static Value *share(const Rule *rule, Op better, size_t own)
{
    bool faces_nan = rule->x[1 - own].taint & TAINT_NOT_FINITE;
    Value *wins = faces_nan ? BINARY(EQUAL, R, X(own)) : build2(rule->builder, better, X(own), X(1 - own));
    return build3(rule->builder, OP_SHARE, D(own), wins, BINARY(EQUAL, X(0), X(1)));
}

static Value *extreme(const Rule *rule, Op better)
{
    Value *first = share(rule, better, 0);
    return ADD(first, share(rule, better, 1));
}

/* Neither language has one `&&` for vectors that all its compilers take. */
static Value *where_both(const Rule *rule, Value *a, Value *b, Value *value)
{
    return a->type->kind == TYPE_SCALAR ? where(rule, BINARY(AND, a, b), value) : where(rule, a, where(rule, b, value));
}

static Value *within(const Rule *rule, Value *low, Value *high)
{
    Value *above = BINARY(GREATER_EQUAL, X(0), low);
    return where_both(rule, above, BINARY(LESS_EQUAL, X(0), high), D(0));
}

static Value *clamped(const Rule *rule)
{
    Value *tangent = within(rule, X(1), X(2));
    Value *below = UNARY(NOT, BINARY(GREATER_EQUAL, X(0), X(1)));
    tangent = ADD(tangent, where_both(rule, below, BINARY(LESS_EQUAL, X(1), X(2)), D(1)));
    return ADD(tangent, where(rule, BINARY(GREATER, BINARY(MAX, X(0), X(1)), X(2)), D(2)));
}

static Value *smooth_step(const Rule *rule)
{
    Value *width = SUB(X(1), X(0));
    Value *t = UNARY(SATURATE, DIV(SUB(X(2), X(0)), width));
    name_value(t, intern(rule->builder->module->context, "ramp"), false);
    Value *rest = SUB(number(rule, 1), t), *bump = MUL(MUL(number(rule, 6), t), rest);
    Value *slope = DIV(bump, width), *moved = SUB(D(2), MUL(D(0), rest));
    moved = SUB(moved, MUL(D(1), t));
    if (width->kind != VALUE_CONSTANT || is_number(width, 0))
        slope = where_positive(rule, bump, slope);
    return absorbing(rule, (rule->x[0].taint | rule->x[1].taint | rule->x[2].taint) & TAINT_NOT_FINITE, moved, slope);
}

static Value *interpolation(const Rule *rule)
{
    Value *tangent = MUL(D(0), SUB(number(rule, 1), X(2)));
    tangent = ADD(tangent, MUL(D(1), X(2)));
    return ADD(tangent, MUL(D(2), SUB(X(1), X(0))));
}

static Value *length_of(const Rule *rule, Value *vector, Value *tangent)
{
    Value *along = BINARY(DOT, tangent, vector);
    return MUL(along, where_positive(rule, R, DIV(number(rule, 1), R)));
}

static Value *normalized(const Rule *rule)
{
    Value *across = SUB(D(0), MUL(R, BINARY(DOT, R, D(0))));
    return MUL(across, UNARY(RSQRT, BINARY(DOT, X(0), X(0))));
}

/* For rules that are best written as the function itself is defined. */
static Dual combine(const Rule *rule, Op op, Dual a, Dual b)
{
    bool is_unary = op_info(op)->arity == 1;
    Value *value = is_unary ? build1(rule->builder, op, a.value) : build2(rule->builder, op, a.value, b.value);
    Rule inner = {rule->builder, rule->mode, (Dual[]){a, b}, value};
    return (Dual){value, apply_rule(&inner, op), 0};
}

static Dual fixed(const Rule *rule, double real)
{
    return (Dual){number(rule, real), number(rule, 0), 0};
}

static Value *reflected(const Rule *rule)
{
    Dual twice = combine(rule, OP_MUL, fixed(rule, 2), combine(rule, OP_DOT, rule->x[1], rule->x[0]));
    return SUB(D(0), combine(rule, OP_MUL, twice, rule->x[1]).tangent);
}

static Value *refracted(const Rule *rule)
{
    Dual one = fixed(rule, 1), ratio = rule->x[2], cosine = combine(rule, OP_DOT, rule->x[1], rule->x[0]);
    Dual sine_squared = combine(rule, OP_SUB, one, combine(rule, OP_MUL, cosine, cosine));
    Dual k = combine(rule, OP_SUB, one, combine(rule, OP_MUL, combine(rule, OP_MUL, ratio, ratio), sine_squared));
    Dual root = combine(rule, OP_SQRT, k, k), bend = combine(rule, OP_ADD, combine(rule, OP_MUL, ratio, cosine), root);
    Value *straight = combine(rule, OP_MUL, ratio, rule->x[0]).tangent;
    Value *tangent = SUB(straight, combine(rule, OP_MUL, bend, rule->x[1]).tangent);
    return where(rule, BINARY(GREATER_EQUAL, k.value, number(rule, 0)), tangent);
}

static Value *faced(const Rule *rule)
{
    Value *keeps = BINARY(LESS, BINARY(DOT, X(2), X(1)), number(rule, 0));
    return build3(rule->builder, OP_SELECT, keeps, D(0), UNARY(NEG, D(0)));
}

/* The determinant of what is left of `rows` without lane `column`. */
static Value *minor_of(const Rule *rule, Value *const *rows, uint32_t size, uint32_t column)
{
    Value *cut[3] = {0};
    Lanes kept = {0};
    for (uint32_t i = 0; i < size; i++)
        if (i != column)
            kept.at[kept.count++] = (uint8_t)i;
    for (uint32_t i = 0; i + 1 < size; i++)
        cut[i] = build_swizzle(rule->builder, rows[i], kept);
    return size == 2 ? cut[0] : BINARY(DOT, cut[0], BINARY(CROSS, cut[1], cut[2]));
}

static Value *cofactors(const Rule *rule, uint32_t row)
{
    uint32_t size = X(0)->type->count, count = 0;
    Value *others[3] = {0}, *lanes[4] = {0};
    for (uint32_t i = 0; i < size; i++)
        if (i != row)
            others[count++] = build_part(rule->builder, X(0), i);
    if (size == 1)
        return number(rule, 1);
    if (size == 3)
        return BINARY(CROSS, others[row == 1], others[row != 1]);
    for (uint32_t column = 0; column < size; column++) {
        Value *minor = minor_of(rule, others, size, column);
        lanes[column] = (row + column) % 2 ? UNARY(NEG, minor) : minor;
    }
    return build_construct(rule->builder, X(0)->type->element, (Values){lanes, size, 0});
}

/* By cofactors, and not by the inverse, so that it is right for a singular matrix. */
static Value *determinant(const Rule *rule)
{
    Value *tangent = number(rule, 0);
    for (uint32_t row = 0; row < X(0)->type->count; row++) {
        Value *factors = cofactors(rule, row);
        tangent = ADD(tangent, BINARY(DOT, build_part(rule->builder, D(0), row), factors));
    }
    return tangent;
}

static Value *inverse_root(const Rule *rule, Value *radicand)
{
    return MUL(D(0), where_positive(rule, radicand, UNARY(RSQRT, radicand)));
}

static Value *apply_rule(const Rule *rule, Op op)
{
    Builder *builder = rule->builder;
    switch (op) {
    case OP_ADD:
    case OP_SUB: return build2(builder, op, D(0), D(1));
    case OP_NEG:
    case OP_SUM:
    case OP_TRANSPOSE: return build1(builder, op, D(0));
    case OP_MUL:
    case OP_DOT: return product(rule, op);
    case OP_CROSS:
    case OP_MATMUL:
    case OP_OUTER: return bilinear(rule, op);
    case OP_MAD: return ADD(bilinear(rule, OP_MUL), D(2));
    case OP_DIV: return quotient(rule);
    case OP_RCP: return reciprocal(rule, 0, may_be_infinite(rule, 0));
    case OP_CONVERT: return build_convert(builder, R->type, D(0));
    case OP_SELECT: return build3(builder, op, X(0), D(1), D(2));
    case OP_SHARE: return build3(builder, op, D(0), X(1), X(2));
    /* The product's own rule, except where the guard had a NaN to remove. */
    case OP_GUARD: return where(rule, BINARY(EQUAL, R, X(1)), D(1));
    case OP_ABS: return MUL(D(0), UNARY(SIGN, X(0)));
    case OP_FRAC: return D(0);
    case OP_FMOD:
    case OP_MOD: return ADD(D(0), MUL(D(1), UNARY(ROUND, DIV(SUB(R, X(0)), X(1)))));
    case OP_MIN: return extreme(rule, OP_LESS);
    case OP_MAX: return extreme(rule, OP_GREATER);
    case OP_CLAMP: return clamped(rule);
    case OP_SATURATE: return within(rule, number(rule, 0), number(rule, 1));
    case OP_SMOOTHSTEP: return smooth_step(rule);
    case OP_LERP: return interpolation(rule);
    case OP_SQRT: return MUL(D(0), where_positive(rule, R, DIV(number(rule, 0.5), R)));
    case OP_RSQRT: return absorbing_first(rule, MUL(MUL(MUL(number(rule, -0.5), R), R), R));
    case OP_POW: return power(rule);
    case OP_EXP: return absorbing_first(rule, R);
    case OP_EXP2: return absorbing_first(rule, MUL(number(rule, log(2)), R));
    case OP_LOG: return logarithm(rule, 1);
    case OP_LOG2: return logarithm(rule, log(2));
    case OP_LOG10: return logarithm(rule, log(10));
    case OP_RADIANS: return MUL(D(0), number(rule, PI / 180));
    case OP_DEGREES: return MUL(D(0), number(rule, 180 / PI));
    case OP_SIN: return MUL(D(0), UNARY(COS, X(0)));
    case OP_COS: return UNARY(NEG, MUL(D(0), UNARY(SIN, X(0))));
    case OP_TAN: return MUL(D(0), ADD(number(rule, 1), MUL(R, R)));
    case OP_ASIN: return inverse_root(rule, one_minus_square(rule, X(0)));
    case OP_ACOS: return UNARY(NEG, inverse_root(rule, one_minus_square(rule, X(0))));
    case OP_ATAN: return absorbing_first(rule, DIV(number(rule, 1), ADD(number(rule, 1), MUL(X(0), X(0)))));
    case OP_ATAN2: return angle_of_point(rule);
    case OP_SINH: return MUL(D(0), UNARY(COSH, X(0)));
    case OP_COSH: return MUL(D(0), UNARY(SINH, X(0)));
    case OP_TANH: return absorbing_first(rule, one_minus_square(rule, R));
    case OP_ASINH: return inverse_root(rule, ADD(MUL(X(0), X(0)), number(rule, 1)));
    case OP_ACOSH: return inverse_root(rule, SUB(MUL(X(0), X(0)), number(rule, 1)));
    case OP_ATANH: return DIV(D(0), one_minus_square(rule, X(0)));
    case OP_LENGTH: return length_of(rule, X(0), D(0));
    case OP_DISTANCE: {
        Dual difference = combine(rule, OP_SUB, rule->x[0], rule->x[1]);
        return length_of(rule, difference.value, difference.tangent);
    }
    case OP_NORMALIZE: return normalized(rule);
    case OP_REFLECT: return reflected(rule);
    case OP_REFRACT: return refracted(rule);
    case OP_FACEFORWARD: return faced(rule);
    case OP_DETERMINANT: return determinant(rule);
    case OP_INVERSE: return UNARY(NEG, BINARY(MATMUL, BINARY(MATMUL, R, D(0)), R));
    default: return NULL;
    }
}

Value *tangent_of(Builder *builder, Mode mode, const Inst *inst, const Dual *x, Value *result)
{
    if (inst->op <= OP_SET_LANES)
        return composite_tangent(builder, inst, x);
    return apply_rule(&(Rule){builder, mode, x, result}, inst->op);
}
