/* The rules of quotients, powers, logarithms and angles: those whose slopes span more than their type's range if they
 * are written as the textbook has them. */
#include <math.h>

#include "diff/forward/rule.h"

enum { DEEPEST_EXPONENTIAL = 6 };

/* Going backward, the product with the slope comes first. The GUARD or CAP only tells the transposer that the gradient
 * may have become 0 beside an infinity, and of which kind. */
static Value *marked(const Rule *rule, unsigned absorbed, Value *slope, Value *tangent)
{
    if (!absorbed || rule->mode == MODE_FORWARD || is_number(tangent, 0))
        return tangent;
    return absorbed == TAINT_PRODUCT ? UNARY(CAP, tangent) : BINARY(GUARD, slope, tangent);
}

/* 0 where `slope` has underflowed, else 1. Mesa 22 drops a plain test of an exponential or a reciprocal for 0. */
static Value *gate_for(const Rule *rule, Value *slope)
{
    Builder *builder = rule->builder;
    const Type *type = slope->type;
    Scalar wide = scalar_is_narrow(type->scalar) ? SCALAR_FLOAT : type->scalar;
    Value *size = range_of(slope).low >= 0 ? slope : UNARY(ABS, slope);
    size = build_convert(builder, type_with_scalar(builder->module->types, type, wide), size);
    return build_convert(builder, type,
                         BINARY(STEP, constant(builder->module, size->type, float_format(wide).smallest), size));
}

/* Going forward, the product comes last. */
static Value *guarded(const Rule *rule, unsigned absorbed, Value *slope, Value *product)
{
    if (!absorbed || rule->mode == MODE_BACKWARD || is_number(product, 0))
        return product;
    return BINARY(GUARD, gate_for(rule, slope), product);
}

Value *absorbing(const Rule *rule, unsigned absorbed, Value *tangent, Value *slope)
{
    return guarded(rule, absorbed, slope, MUL(marked(rule, absorbed, slope, tangent), slope));
}

static Value *absorbing_first(const Rule *rule, Value *slope)
{
    return absorbing(rule, infinities(rule, 0), D(0), slope);
}

/* The tangent of an operand, for a product with one factor of its `slope` after another. Going forward, the tangent of
 * an exponential may overflow before its value does. Where the whole slope has underflowed, that is absorbed too. */
static Value *incoming(const Rule *rule, unsigned absorbed, Value *slope, Value *tangent)
{
    if (!(absorbed & TAINT_OVERFLOW) || rule->mode == MODE_BACKWARD || is_number(tangent, 0))
        return marked(rule, absorbed, R, tangent);
    Value *is_flat = BINARY(EQUAL, slope, rule_number(rule, 0));
    return SELECT(is_flat, UNARY(CAP, tangent), tangent);
}

static bool is_algebra(const Value *value)
{
    return defined_by(value, OP_ADD) || defined_by(value, OP_SUB) || defined_by(value, OP_NEG) ||
           defined_by(value, OP_MUL);
}

static bool is_made_of(const Value *whole, const Value *part, int depth)
{
    bool found = whole == part;
    for (size_t i = 0; depth && is_algebra(whole) && i < whole->inst->operands.count; i++)
        found = found || is_made_of(whole->inst->operands.items[i], part, depth - 1);
    return found;
}

/* Where the result is the divisor's reciprocal, it spares a division. */
static Value *over(const Rule *rule, Value *value, Value *divisor)
{
    const Inst *inst = R->kind == VALUE_RESULT ? R->inst : NULL;
    bool is_reciprocal = inst && (inst->op == OP_RCP || (inst->op == OP_DIV && is_number(inst->operands.items[0], 1)));
    return is_reciprocal && LAST(inst->operands) == divisor ? MUL(value, R) : DIV(value, divisor);
}

/* `value / divisor`, with the division done first on an exponential that both are made of, whose product with anything
 * else may overflow before it does. NULL if there is none. */
static Value *divide_exponential(const Rule *rule, Value *value, Value *divisor, int depth)
{
    if (defined_by(value, OP_EXP) || defined_by(value, OP_EXP2))
        return is_made_of(divisor, value, DEEPEST_EXPONENTIAL) ? over(rule, value, divisor) : NULL;
    if (!depth || (!is_algebra(value) && !defined_by(value, OP_GUARD)))
        return NULL;
    Op op = value->inst->op;
    Value **x = value->inst->operands.items;
    Value *last = divide_exponential(rule, LAST(value->inst->operands), divisor, depth - 1);
    if (op == OP_NEG)
        return last ? UNARY(NEG, last) : NULL;
    if (op == OP_GUARD || (op == OP_MUL && last))
        return last ? build2(rule->builder, op, x[0], last) : NULL;
    Value *first = divide_exponential(rule, x[0], divisor, depth - 1);
    if (op == OP_MUL)
        return first ? MUL(first, x[1]) : NULL;
    if (!first && !last)
        return NULL;
    first = first ? first : over(rule, x[0], divisor);
    return build2(rule->builder, op, first, last ? last : over(rule, x[1], divisor));
}

/* The tangent of one operand over the value of another, where an exponential can be divided first; else NULL. */
static Value *exponential_over(const Rule *rule, size_t above, size_t below)
{
    bool may_overflow = rule->x[below].taint & TAINT_OVERFLOW;
    return may_overflow ? divide_exponential(rule, D(above), X(below), DEEPEST_EXPONENTIAL) : NULL;
}

static Value *relative_tangent(const Rule *rule, size_t above, size_t below)
{
    Value *tangent = exponential_over(rule, above, below);
    return tangent ? tangent : DIV(D(above), X(below));
}

/* `tangent` over the operand, of which the result is that power. The result's factors are cheaper than a division. */
static Value *over_base(const Rule *rule, Value *tangent, Value *base, const Value *exponent)
{
    if (is_number(exponent, -1))
        return MUL(tangent, R);
    return is_number(exponent, -0.5) ? MUL(MUL(tangent, R), R) : DIV(tangent, base);
}

/* Of a result that is the operand to a negative `exponent`. Each factor takes the tangent nearer to its end, so a slope
 * that is too large for the type does no harm where the tangent is small. */
static Value *falling_power(const Rule *rule, size_t operand, unsigned absorbed, Value *exponent)
{
    Value *relative = exponential_over(rule, operand, operand), *slope = over_base(rule, R, X(operand), exponent);
    Value *factor = MUL(exponent, R);
    relative = relative ? marked(rule, absorbed, R, relative)
                        : over_base(rule, incoming(rule, absorbed, slope, D(operand)), X(operand), exponent);
    return guarded(rule, absorbed, R, MUL(relative, factor));
}

static Value *quotient(const Rule *rule)
{
    /* Dividing by a pole is as common as absorbing one is rare, unless the numerator has none of its own. */
    unsigned absorbed = infinities(rule, 1) & ~(rule->x[0].taint & TAINT_POLE);
    if (is_number(X(0), 1))
        return falling_power(rule, 1, absorbed, rule_number(rule, -1));
    Value *relative = exponential_over(rule, 1, 1), *slope = DIV(R, X(1));
    if (relative) {
        Value *lost = absorbing(rule, absorbed, relative, R);
        return SUB(relative_tangent(rule, 0, 1), lost);
    }
    return DIV(SUB(D(0), guarded(rule, absorbed, R, MUL(incoming(rule, absorbed, slope, D(1)), R))), X(1));
}

/* y pow(x, y - 1), with no pow(0, 0) and no slope that is infinite at 0. */
static Value *slope_in_base(const Rule *rule, Value *exponent)
{
    Range range = range_of(exponent);
    Value *one = rule_number(rule, 1), *slope = BINARY(POW, X(0), SUB(exponent, one));
    if (range.low > 1 || range_of(X(0)).low > 0)
        return slope;
    Value *at_zero = where(rule, BINARY(EQUAL, exponent, one), constant(rule->builder->module, R->type, 1));
    at_zero = SELECT(BINARY(GREATER, exponent, one), slope, at_zero);
    return SELECT(BINARY(EQUAL, X(0), rule_number(rule, 0)), at_zero, slope);
}

static Value *power_by_base(const Rule *rule)
{
    Range range = range_of(X(1));
    unsigned absorbed = range.low <= 0 ? infinities(rule, 0) : 0;
    if (is_number(D(0), 0) || (range.low == 0 && range.high == 0))
        return zero(rule->builder->module, R->type);
    if (range.high < 0)
        return falling_power(rule, 0, absorbed, X(1));
    if (range.low >= 0)
        return absorbing(rule, absorbed, D(0), MUL(X(1), slope_in_base(rule, X(1))));
    /* With a negative exponent these two factors are those of falling_power. */
    Value *first = slope_in_base(rule, BINARY(MAX, X(1), rule_number(rule, 0)));
    Value *falls = BINARY(LESS, X(1), rule_number(rule, 0)), *second = SELECT(falls, MUL(X(1), R), X(1));
    Value *slope = MUL(first, second);
    return guarded(rule, absorbed, second, MUL(MUL(incoming(rule, absorbed, slope, D(0)), first), second));
}

static Value *power(const Rule *rule)
{
    Value *by_base = power_by_base(rule), *slope = where_positive(rule, X(0), MUL(R, UNARY(LOG, X(0))));
    if (infinities(rule, 0))
        slope = where_positive(rule, R, slope);
    return ADD(by_base, absorbing(rule, infinities(rule, 1), D(1), slope));
}

/* What brings the larger of two numbers near 1, so that their squares can be added. It cancels in each rule that uses
 * it, so it needs no derivative of its own. */
static Value *scale_for(const Rule *rule, Value *larger)
{
    double smallest = float_format(R->type->scalar).smallest;
    larger = build3(rule->builder, OP_CLAMP, larger, rule_number(rule, smallest), rule_number(rule, 1 / smallest));
    Value *scale = UNARY(DETACH, DIV(rule_number(rule, 1), larger));
    return name_value(scale, intern(rule->builder->module->context, "scale"), false);
}

static Value *sum_of_squares(const Rule *rule, Value *a, Value *b)
{
    Value *first = MUL(a, a);
    return ADD(first, MUL(b, b));
}

static Value *angle_of_point(const Rule *rule)
{
    Value *height = UNARY(ABS, X(0)), *scale = scale_for(rule, BINARY(MAX, height, UNARY(ABS, X(1))));
    Value *y = MUL(X(0), scale), *x = MUL(X(1), scale), *squared = sum_of_squares(rule, x, y);
    Value *turn = MUL(D(0), x);
    turn = SUB(turn, MUL(D(1), y));
    return absorbing(rule, infinities(rule, 0) | infinities(rule, 1), turn,
                     where_positive(rule, squared, DIV(scale, squared)));
}

static Value *area_sine(const Rule *rule)
{
    Value *scale = scale_for(rule, BINARY(MAX, UNARY(ABS, X(0)), rule_number(rule, 1)));
    return MUL(D(0), MUL(scale, UNARY(RSQRT, sum_of_squares(rule, MUL(X(0), scale), scale))));
}

static Value *area_cosine(const Rule *rule)
{
    Value *one = rule_number(rule, 1), *above = SUB(X(0), one), *first = UNARY(RSQRT, above);
    return MUL(D(0), where_positive(rule, above, MUL(first, UNARY(RSQRT, ADD(X(0), one)))));
}

/* As a product, which keeps its digits near 1. */
static Value *one_minus_square(const Rule *rule)
{
    Value *one = rule_number(rule, 1), *below = SUB(one, X(0));
    return MUL(below, ADD(one, X(0)));
}

static Value *arc_sine(const Rule *rule)
{
    Value *radicand = one_minus_square(rule);
    return MUL(D(0), where_positive(rule, radicand, UNARY(RSQRT, radicand)));
}

/* 1 / cosh(x)^2, with one exponential. The result is of no use, since it rounds to 1 long before the slope underflows.
 */
static Value *hyperbolic_tangent(const Rule *rule)
{
    Value *rising = UNARY(EXP, MUL(rule_number(rule, 2), X(0)));
    Value *sum = ADD(rising, DIV(rule_number(rule, 1), rising));
    return absorbing_first(rule, DIV(rule_number(rule, 4), ADD(sum, rule_number(rule, 2))));
}

Value *apply_power_rule(const Rule *rule, Op op)
{
    Value *one = rule_number(rule, 1);
    switch (op) {
    case OP_DIV: return quotient(rule);
    case OP_RCP: return falling_power(rule, 0, infinities(rule, 0), rule_number(rule, -1));
    case OP_RSQRT: return falling_power(rule, 0, infinities(rule, 0), rule_number(rule, -0.5));
    case OP_SQRT: return MUL(D(0), where_positive(rule, R, DIV(rule_number(rule, 0.5), R)));
    case OP_POW: return power(rule);
    case OP_EXP: return absorbing_first(rule, R);
    case OP_EXP2: return absorbing_first(rule, MUL(rule_number(rule, log(2)), R));
    case OP_LOG: return relative_tangent(rule, 0, 0);
    case OP_LOG2: return MUL(relative_tangent(rule, 0, 0), rule_number(rule, 1 / log(2)));
    case OP_LOG10: return MUL(relative_tangent(rule, 0, 0), rule_number(rule, 1 / log(10)));
    case OP_ASIN: return arc_sine(rule);
    case OP_ACOS: return UNARY(NEG, arc_sine(rule));
    case OP_ATAN: return absorbing_first(rule, DIV(one, ADD(one, MUL(X(0), X(0)))));
    case OP_ATAN2: return angle_of_point(rule);
    case OP_TANH: return hyperbolic_tangent(rule);
    case OP_ASINH: return area_sine(rule);
    case OP_ACOSH: return area_cosine(rule);
    case OP_ATANH: return DIV(D(0), one_minus_square(rule));
    default: return NULL;
    }
}
