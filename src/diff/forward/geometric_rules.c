/* The rules of the operations that mix lanes. */
#include "diff/forward/rule.h"

static Value *build_length_slope(Builder *builder, const Helper *helper, Value **x)
{
    const Rule *rule = HELPER_RULE;
    Value *norm = as_factor(rule, UNARY(LENGTH, x[0]), "norm"), *positive = BINARY(GREATER, norm, rule_number(rule, 0));
    Value *finite = BINARY(LESS_EQUAL, norm, rule_number(rule, float_format(norm->type->scalar).largest));
    Value *direction = DIV(x[0], norm);
    return where(rule, BINARY(AND, positive, finite), direction);
}

static Value *length_of(const Rule *rule, Value *vector, Value *tangent)
{
    static const Helper slope = {"length_slope", "x", "The gradient of length(x), and 0 where it has none.",
                                 build_length_slope, .is_finite = true};
    return BINARY(DOT, tangent, CALL(slope, vector));
}

static Value *build_normalized(Builder *builder, const Helper *helper, Value **x)
{
    const Rule *rule = HELPER_RULE;
    Value *unit = as_factor(rule, UNARY(NORMALIZE, x[0]), "result");
    Value *across = SUB(x[1], MUL(BINARY(DOT, x[1], unit), unit));
    return MUL(across, UNARY(RSQRT, BINARY(DOT, x[0], x[0])));
}

static const Helper NORMALIZE_BACKWARD = {"normalize_bwd", "x d_result", .build = build_normalized,
                                          .transposed = &NORMALIZE_BACKWARD, .mixes_lanes = true};
static const Helper NORMALIZE_FORWARD = {"normalize_fwd", "x d_x", .build = build_normalized,
                                         .transposed = &NORMALIZE_BACKWARD, .mixes_lanes = true};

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
    return (Dual){rule_number(rule, real), rule_number(rule, 0), 0};
}

static Value *reflected(const Rule *rule)
{
    Dual twice = combine(rule, OP_MUL, fixed(rule, 2), combine(rule, OP_DOT, rule->x[1], rule->x[0]));
    return SUB(D(0), combine(rule, OP_MUL, twice, rule->x[1]).tangent);
}

static void name_part(const Rule *rule, Dual part, const char *name)
{
    Context *context = rule->builder->module->context;
    name_value(part.value, intern(context, name), false);
    name_value(part.tangent, intern_format(context, "d_%s", name), false);
}

static Value *refracted(const Rule *rule)
{
    Dual one = fixed(rule, 1), ratio = rule->x[2], cosine = combine(rule, OP_DOT, rule->x[1], rule->x[0]);
    Dual sine_squared = combine(rule, OP_SUB, one, combine(rule, OP_MUL, cosine, cosine));
    Dual k = combine(rule, OP_SUB, one, combine(rule, OP_MUL, combine(rule, OP_MUL, ratio, ratio), sine_squared));
    Dual root = combine(rule, OP_SQRT, k, k), bend = combine(rule, OP_ADD, combine(rule, OP_MUL, ratio, cosine), root);
    name_part(rule, cosine, "refract_cosine");
    name_part(rule, k, "refract_k");
    name_part(rule, bend, "refract_bend");
    Value *straight = combine(rule, OP_MUL, ratio, rule->x[0]).tangent;
    Value *tangent = SUB(straight, combine(rule, OP_MUL, bend, rule->x[1]).tangent);
    return where(rule, BINARY(GREATER_EQUAL, k.value, rule_number(rule, 0)), tangent);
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

static Value *cofactors(const Rule *rule, Value *matrix, uint32_t row)
{
    uint32_t size = matrix->type->count, count = 0;
    Value *others[3] = {0}, *lanes[4] = {0};
    for (uint32_t i = 0; i < size; i++)
        if (i != row)
            others[count++] = build_part(rule->builder, matrix, i);
    if (size == 1)
        return rule_number(rule, 1);
    if (size == 3)
        return BINARY(CROSS, others[row == 1], others[row != 1]);
    for (uint32_t column = 0; column < size; column++) {
        Value *minor = minor_of(rule, others, size, column);
        lanes[column] = (row + column) % 2 ? UNARY(NEG, minor) : minor;
    }
    return build_construct(rule->builder, matrix->type->element, (Values){lanes, size, 0});
}

/* By cofactors, and not by the inverse, so that it is right for a singular matrix. */
static Value *build_determinant_slope(Builder *builder, const Helper *helper, Value **x)
{
    Value *rows[4] = {0};
    for (uint32_t row = 0; row < x[0]->type->count; row++)
        rows[row] = cofactors(HELPER_RULE, x[0], row);
    return build_construct(builder, x[0]->type, (Values){rows, x[0]->type->count, 0});
}

static const Helper DETERMINANT_SLOPE = {
    "determinant_slope", "m", "The gradient of determinant(m): the cofactors of m.", .build = build_determinant_slope};

static Value *tangent_in_own_type(const Rule *rule, Op op)
{
    switch (op) {
    case OP_LENGTH: return length_of(rule, X(0), D(0));
    case OP_DISTANCE: {
        Dual difference = combine(rule, OP_SUB, rule->x[0], rule->x[1]);
        return length_of(rule, difference.value, difference.tangent);
    }
    case OP_NORMALIZE: return CALL(NORMALIZE_FORWARD, X(0), D(0));
    case OP_REFLECT: return reflected(rule);
    case OP_REFRACT: return refracted(rule);
    case OP_DETERMINANT: return BINARY(DOT, D(0), CALL(DETERMINANT_SLOPE, X(0)));
    case OP_INVERSE: return UNARY(NEG, BINARY(MATMUL, BINARY(MATMUL, R, D(0)), R));
    default: return NULL;
    }
}

/* The square of a half overflows from 256 on, and loses digits below 0.008. So these rules work in floats. */
Value *apply_geometric_rule(const Rule *rule, Op op)
{
    if (!scalar_is_narrow(R->type->scalar))
        return tangent_in_own_type(rule, op);
    size_t count = (size_t)op_info(op)->arity;
    Dual x[3] = {0};
    Value *values[3] = {0};
    for (size_t i = 0; i < count; i++) {
        values[i] = build_widened(rule->builder, X(i));
        x[i] = (Dual){values[i], build_widened(rule->builder, D(i)), rule->x[i].taint};
    }
    const Type *wide = type_with_scalar(rule->builder->module->types, R->type, SCALAR_FLOAT);
    Rule in_floats = {rule->builder, rule->mode, x,
                      build_op(rule->builder, op, wide, (Values){values, count, 0}, (Lanes){0})};
    Value *tangent = tangent_in_own_type(&in_floats, op);
    return tangent ? build_convert(rule->builder, R->type, tangent) : NULL;
}
