/* The rules of quotients, powers, logarithms and angles: those whose slopes span more than their type's range if they
 * are written as the textbook has them. */
#include <math.h>

#include "diff/forward/rule.h"

enum { DEEPEST_EXPONENTIAL = 6 };

/* Whether those infinities come from no division by 0, in a type whose largest number is known. */
static bool can_cap(const Rule *rule, unsigned absorbed)
{
    return !(absorbed & (TAINT_NAN | TAINT_POLE)) && !scalar_is_narrow(R->type->scalar);
}

/* Going backward, the product with the slope comes first. The GUARD or CAP only tells the transposer that the gradient
 * may have become 0 beside an infinity, and of which kind. */
static Value *marked(const Rule *rule, unsigned absorbed, Value *slope, Value *tangent)
{
    if (!absorbed || rule->mode == MODE_FORWARD || is_number(tangent, 0))
        return tangent;
    return can_cap(rule, absorbed) ? UNARY(CAP, tangent) : BINARY(GUARD, slope, tangent);
}

/* 0 where `slope` has underflowed, else 1. Mesa 22 drops a plain test of an exponential or a reciprocal for 0. */
static Value *gate_for(const Rule *rule, Value *slope)
{
    Builder *builder = rule->builder;
    Value *size = build_widened(builder, range_of(slope).low >= 0 ? slope : UNARY(ABS, slope));
    Value *smallest = constant(builder->module, size->type, float_format(size->type->scalar).smallest);
    return build_convert(builder, slope->type, BINARY(STEP, smallest, size));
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
        return !is_made_of(divisor, value, DEEPEST_EXPONENTIAL)
                   ? NULL
                   : over(rule, rule->mode == MODE_BACKWARD && can_cap(rule, 0) ? UNARY(CAP, value) : value, divisor);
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

static Value *build_inverse_root(Builder *builder, const Helper *helper, Value **x)
{
    const Rule *rule = HELPER_RULE;
    Value *result = as_factor(rule, UNARY(RSQRT, x[0]), "result"), *half = MUL(rule_number(rule, -0.5), result);
    return helper->transposed == helper ? MUL(MUL(MUL(x[1], half), result), result)
                                        : MUL(MUL(MUL(x[1], result), result), half);
}

static const Helper RSQRT_BACKWARD = {"rsqrt_bwd", "x d_result", .build = build_inverse_root,
                                      .transposed = &RSQRT_BACKWARD};
static const Helper RSQRT_FORWARD = {"rsqrt_fwd", "x d_x", .build = build_inverse_root, .transposed = &RSQRT_BACKWARD};

/* Of a result that is the operand to a negative `exponent`. Each factor takes the tangent nearer to its end, so a slope
 * that is too large for the type does no harm where the tangent is small. */
static Value *falling_power(const Rule *rule, size_t operand, unsigned absorbed, Value *exponent)
{
    Value *relative = exponential_over(rule, operand, operand), *slope = over_base(rule, R, X(operand), exponent);
    Value *factor = MUL(exponent, R);
    if (relative)
        return guarded(rule, absorbed, R, MUL(marked(rule, absorbed, R, relative), factor));
    Value *tangent = incoming(rule, absorbed, slope, D(operand));
    return guarded(rule, absorbed, R,
                   defined_by(R, OP_RSQRT) ? CALL(RSQRT_FORWARD, X(0), tangent)
                                           : MUL(over_base(rule, tangent, X(operand), exponent), factor));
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
    /* Going backward, a matrix over a scalar needs its numerator or its result. The first often serves other rules too,
     * as the adjugate does for the determinant, so that one matrix less stays in registers. */
    if (rule->mode == MODE_BACKWARD && R->type->kind == TYPE_MATRIX && defined_by(D(1), OP_SPLAT) &&
        defined_by(X(1), OP_SPLAT)) {
        Value *change = DIV(D(1)->inst->operands.items[0], X(1)->inst->operands.items[0]);
        return DIV(SUB(D(0), MUL(marked(rule, absorbed, R, change), X(0))), X(1));
    }
    return DIV(SUB(D(0), guarded(rule, absorbed, R, MUL(incoming(rule, absorbed, slope, D(1)), R))), X(1));
}

/* pow(x, y - 1) for a y that is not negative, with no pow(0, 0) and no slope that is infinite at 0. */
static Value *lowered_power(const Rule *rule, Value *base, Value *exponent)
{
    Value *one = rule_number(rule, 1), *power = as_factor(rule, BINARY(POW, base, SUB(exponent, one)), "lowered");
    Value *at_zero = where(rule, BINARY(EQUAL, exponent, one), constant(rule->builder->module, base->type, 1));
    at_zero = as_factor(rule, SELECT(BINARY(GREATER, exponent, one), power, at_zero), "at_zero");
    return SELECT(BINARY(EQUAL, base, rule_number(rule, 0)), at_zero, power);
}

static Value *build_power_slope(Builder *builder, const Helper *helper, Value **x)
{
    const Rule *rule = HELPER_RULE;
    return MUL(x[1], lowered_power(rule, x[0], x[1]));
}

/* For an exponent of either sign. With a negative one, the two factors are those of falling_power. */
static Value *build_any_power(Builder *builder, const Helper *helper, Value **x)
{
    const Rule *rule = HELPER_RULE;
    Value *first = lowered_power(rule, x[0], BINARY(MAX, x[1], rule_number(rule, 0)));
    Value *falls = BINARY(LESS, x[1], rule_number(rule, 0));
    Value *second = as_factor(rule, SELECT(falls, MUL(x[1], BINARY(POW, x[0], x[1])), x[1]), "second");
    if (helper->transposed == helper)
        return MUL(MUL(x[2], second), as_factor(rule, can_cap(rule, 0) ? UNARY(CAP, first) : first, "first"));
    Value *tangent = incoming(rule, TAINT_OVERFLOW, MUL(as_factor(rule, first, "first"), second), x[2]);
    return guarded(rule, TAINT_OVERFLOW, second, MUL(MUL(tangent, first), second));
}

static Value *power_by_base(const Rule *rule)
{
    static const char *const two_factors = "The slope in x is in two factors, since their product may be too large.";
    static const Helper backward = {"pow_bwd", "x y d_result", two_factors, build_any_power, .transposed = &backward};
    static const Helper forward = {"pow_fwd", "x y d_x", two_factors, build_any_power, .transposed = &backward};
    static const Helper slope = {"pow_slope", "x y", "The slope of pow(x, y) in x, and 0 where that is infinite.",
                                 .build = build_power_slope};
    Range range = range_of(X(1));
    unsigned absorbed = range.low <= 0 ? infinities(rule, 0) : 0;
    if (is_number(D(0), 0) || (range.low == 0 && range.high == 0))
        return zero(rule->builder->module, R->type);
    if (range.high < 0)
        return falling_power(rule, 0, absorbed, X(1));
    if (range.low < 0)
        return CALL(forward, X(0), X(1), marked(rule, absorbed, R, D(0)));
    if (range.low > 1 || range_of(X(0)).low > 0) {
        const Value *known = constant_of(X(1));
        Value *exponent = known && constant_real(known) == trunc(constant_real(known))
                              ? rule_number(rule, constant_real(known))
                              : X(1);
        return absorbing(rule, absorbed, D(0), MUL(X(1), BINARY(POW, X(0), SUB(exponent, rule_number(rule, 1)))));
    }
    return absorbing(rule, absorbed, D(0), CALL(slope, X(0), X(1)));
}

static Value *build_exponent_slope(Builder *builder, const Helper *helper, Value **x)
{
    const Rule *rule = HELPER_RULE;
    Value *result = as_factor(rule, BINARY(POW, x[0], x[1]), "result");
    return where_positive(rule, result, where_positive(rule, x[0], MUL(result, UNARY(LOG, x[0]))));
}

static Value *power(const Rule *rule)
{
    static const Helper in_exponent = {"pow_slope_in_y", "x y", "The slope of pow(x, y) in y.",
                                       .build = build_exponent_slope};
    Value *by_base = power_by_base(rule);
    if (is_number(D(1), 0))
        return by_base;
    Value *slope =
        range_of(X(0)).low > 0 && !infinities(rule, 0) ? MUL(R, UNARY(LOG, X(0))) : CALL(in_exponent, X(0), X(1));
    return ADD(by_base, absorbing(rule, infinities(rule, 1), D(1), slope));
}

/* What brings the larger of two numbers near 1, so that their squares can be added. It cancels in each rule that uses
 * it, so it needs no derivative of its own. */
static Value *scale_for(const Rule *rule, Value *larger)
{
    double smallest = float_format(R->type->scalar).smallest;
    larger = build3(rule->builder, OP_CLAMP, larger, rule_number(rule, smallest), rule_number(rule, 1 / smallest));
    return as_factor(rule, UNARY(DETACH, DIV(rule_number(rule, 1), larger)), "scale");
}

static Value *sum_of_squares(const Rule *rule, Value *a, Value *b)
{
    Value *first = MUL(a, a);
    return ADD(first, MUL(b, b));
}

static Value *build_angle_slope(Builder *builder, const Helper *helper, Value **x)
{
    const Rule *rule = HELPER_RULE;
    Value *height = UNARY(ABS, x[0]), *scale = scale_for(rule, BINARY(MAX, height, UNARY(ABS, x[1])));
    Value *up = MUL(x[0], scale), *across = MUL(x[1], scale);
    Value *squared = as_factor(rule, sum_of_squares(rule, across, up), "squared");
    Value *factor = as_factor(rule, where_positive(rule, squared, DIV(scale, squared)), "factor");
    return where_positive(rule, factor, MUL(across, factor));
}

static Value *angle_of_point(const Rule *rule)
{
    static const Helper slope = {"atan2_slope", "y x",
                                 "x / (x * x + y * y), with no overflow: the slope in y of the angle of (x, y).",
                                 .build = build_angle_slope};
    unsigned absorbed = infinities(rule, 0) | infinities(rule, 1);
    Value *by_height = absorbing(rule, absorbed, D(0), CALL(slope, X(0), X(1)));
    return SUB(by_height, absorbing(rule, absorbed, D(1), CALL(slope, X(1), X(0))));
}

/* As a product, which keeps its digits near 1. */
static Value *one_minus_square(const Rule *rule, Value *x)
{
    Value *one = rule_number(rule, 1), *below = SUB(one, x);
    return MUL(below, ADD(one, x));
}

static Value *build_slope(Builder *builder, const Helper *helper, Value **x)
{
    const Rule *rule = HELPER_RULE;
    Value *one = rule_number(rule, 1);
    switch (helper->variant) {
    case OP_SQRT: return where_positive(rule, x[0], DIV(rule_number(rule, 0.5), x[0]));
    case OP_ASIN: {
        Value *radicand = as_factor(rule, one_minus_square(rule, x[0]), "radicand");
        return where_positive(rule, radicand, UNARY(RSQRT, radicand));
    }
    case OP_ASINH: {
        Value *scale = scale_for(rule, BINARY(MAX, UNARY(ABS, x[0]), one));
        return MUL(scale, UNARY(RSQRT, sum_of_squares(rule, MUL(x[0], scale), scale)));
    }
    case OP_ACOSH: {
        Value *above = SUB(x[0], one), *first = UNARY(RSQRT, above);
        return where_positive(rule, above, MUL(first, UNARY(RSQRT, ADD(x[0], one))));
    }
    default: {
        /* The result of tanh is of no use, since it rounds to 1 long before the slope underflows. */
        Value *rising = as_factor(rule, UNARY(EXP, MUL(rule_number(rule, 2), x[0])), "exp_2x");
        return DIV(rule_number(rule, 4), ADD(ADD(rising, DIV(one, rising)), rule_number(rule, 2)));
    }
    }
}

static const Helper SQRT_SLOPE = {"sqrt_slope", "root",  "The slope of sqrt where it gives `root`, and 0 at 0.",
                                  build_slope,  OP_SQRT, .is_finite = true};
static const Helper ASIN_SLOPE = {"asin_slope", "x",     "The slope of asin, and 0 where that is infinite.",
                                  build_slope,  OP_ASIN, .is_finite = true};
static const Helper ASINH_SLOPE = {"asinh_slope", "x", "1 / sqrt(x * x + 1), with no overflow.", build_slope,
                                   .variant = OP_ASINH};
static const Helper ACOSH_SLOPE = {"acosh_slope", "x", "The slope of acosh, and 0 where that is infinite.", build_slope,
                                   .variant = OP_ACOSH};
static const Helper TANH_SLOPE = {"tanh_slope", "x",
                                  "1 - tanh(x) * tanh(x), in a form that keeps its digits far from 0.", build_slope,
                                  .variant = OP_TANH};

Value *apply_power_rule(const Rule *rule, Op op)
{
    Value *one = rule_number(rule, 1);
    switch (op) {
    case OP_DIV: return quotient(rule);
    case OP_RCP: return falling_power(rule, 0, infinities(rule, 0), rule_number(rule, -1));
    case OP_RSQRT: return falling_power(rule, 0, infinities(rule, 0), rule_number(rule, -0.5));
    case OP_SQRT:
        return range_of(R).low > 0 ? DIV(MUL(rule_number(rule, 0.5), D(0)), R) : MUL(D(0), CALL(SQRT_SLOPE, R));
    case OP_POW: return power(rule);
    case OP_EXP: return absorbing_first(rule, R);
    case OP_EXP2: return absorbing_first(rule, MUL(rule_number(rule, log(2)), R));
    case OP_LOG: return relative_tangent(rule, 0, 0);
    case OP_LOG2: return MUL(relative_tangent(rule, 0, 0), rule_number(rule, 1 / log(2)));
    case OP_LOG10: return MUL(relative_tangent(rule, 0, 0), rule_number(rule, 1 / log(10)));
    case OP_ASIN: return MUL(D(0), CALL(ASIN_SLOPE, X(0)));
    case OP_ACOS: return UNARY(NEG, MUL(D(0), CALL(ASIN_SLOPE, X(0))));
    case OP_ATAN: return absorbing_first(rule, DIV(one, ADD(one, MUL(X(0), X(0)))));
    case OP_ATAN2: return angle_of_point(rule);
    case OP_TANH: return absorbing_first(rule, CALL(TANH_SLOPE, X(0)));
    case OP_ASINH: return MUL(D(0), CALL(ASINH_SLOPE, X(0)));
    case OP_ACOSH: return MUL(D(0), CALL(ACOSH_SLOPE, X(0)));
    case OP_ATANH: return DIV(D(0), one_minus_square(rule, X(0)));
    default: return NULL;
    }
}
