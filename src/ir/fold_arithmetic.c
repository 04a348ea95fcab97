/* Algebra. Floats are never regrouped, so a finite result keeps its bits, but for the sign of a zero. The one
 * assumption is that of every shader compiler: zero times anything is zero. */
#include <math.h>

#include "ir/evaluate.h"
#include "ir/fold.h"

Value *uniform_scalar(Module *module, Value *value)
{
    if (value->type->kind == TYPE_SCALAR)
        return value;
    if (value->kind == VALUE_CONSTANT && type_is_numeric(value->type))
        return constant_number(module, type_scalar(module->types, value->type->scalar), value->number);
    return defined_by(value, OP_SPLAT) && !is_kept_whole(value) ? value->inst->operands.items[0] : NULL;
}

Op opposite_test(Op op)
{
    switch (op) {
    case OP_EQUAL: return OP_NOT_EQUAL;
    case OP_NOT_EQUAL: return OP_EQUAL;
    case OP_LESS: return OP_GREATER_EQUAL;
    case OP_GREATER_EQUAL: return OP_LESS;
    case OP_GREATER: return OP_LESS_EQUAL;
    case OP_LESS_EQUAL: return OP_GREATER;
    default: return OP_COUNT;
    }
}

static Value *operand_of(const Value *value, Op op, size_t index)
{
    return defined_by(value, op) && !is_kept_whole(value) ? value->inst->operands.items[index] : NULL;
}

/* A variable stays as it is, so that the output still shows it. */
static Value *negated(const Value *value)
{
    return value->named_by_user ? NULL : operand_of(value, OP_NEG, 0);
}

/* Whether every target's form of the type holds the number, neither as an infinity nor as 0. */
static bool fits(Scalar scalar, double real)
{
    FloatFormat format = float_format(scalar);
    return real == 0 || (fabs(real) >= format.smallest && fabs(real) <= format.largest);
}

/* A constant half is kept as a float, since HLSL's half may be one. Only where the two agree can it be computed with.
 */
static bool has_one_meaning(Scalar scalar, Number number)
{
    int exponent = 0;
    double digits = ldexp(frexp(number.real, &exponent), float_format(SCALAR_HALF).digits);
    return !scalar_is_narrow(scalar) || (fits(scalar, number.real) && digits == trunc(digits));
}

/* Targets differ on a float that is past the integer's range. */
static bool converts_plainly(Scalar from, Scalar to, Number number, Number result)
{
    return !scalar_is_float(from) || scalar_is_float(to) || to == SCALAR_BOOL ||
           convert_number(to, from, result).real == trunc(number.real);
}

static Value *fold_constants(Builder *builder, Op op, const Type *type, Values x)
{
    Number numbers[3] = {0}, result;
    Scalar scalar = x.items[0]->type->scalar;
    FOR_EACH (i, x) {
        if (x.items[i]->kind != VALUE_CONSTANT || (op != OP_NEG && !has_one_meaning(scalar, x.items[i]->number)))
            return NULL;
        numbers[i] = x.items[i]->number;
    }
    if (op == OP_CONVERT)
        result = convert_number(scalar, type->scalar, numbers[0]);
    else if (!evaluate_exact(op, scalar, numbers, &result))
        return NULL;
    if (op == OP_CONVERT && !converts_plainly(scalar, type->scalar, numbers[0], result))
        return NULL;
    /* A literal is printed as it was written: with its sign, and in a conversion to its type. */
    bool is_literal = op == OP_NEG || (op == OP_CONVERT && scalar_is_narrow(type->scalar) && scalar != SCALAR_DOUBLE);
    if (type_is_float(type) && !is_literal &&
        !(fits(type->scalar, result.real) && has_one_meaning(type->scalar, result)))
        return NULL;
    return constant_number(builder->module, type, result);
}

/* An operation on spread scalars is done once. */
static Value *fold_spread(Builder *builder, Op op, const Type *type, Values x)
{
    Value *scalars[3];
    if (type->kind == TYPE_SCALAR)
        return NULL;
    FOR_EACH (i, x)
        if (!(scalars[i] = uniform_scalar(builder->module, x.items[i])))
            return NULL;
    const Type *scalar = type_scalar(builder->module->types, type->scalar);
    return build_splat(builder, type, build_op(builder, op, scalar, (Values){scalars, x.count, 0}, (Lanes){0}));
}

/* An integer as `base + offset`. */
static Value *split_offset(Value *value, int64_t *offset)
{
    bool adds = defined_by(value, OP_ADD);
    *offset = 0;
    if ((!adds && !defined_by(value, OP_SUB)) || value->inst->operands.items[1]->kind != VALUE_CONSTANT)
        return value;
    *offset = value->inst->operands.items[1]->number.integer * (adds ? 1 : -1);
    return value->inst->operands.items[0];
}

static Value *fold_offsets(Builder *builder, Op op, Value *a, Value *b)
{
    int64_t offset = 0;
    if (a->type->scalar != SCALAR_INT || b->kind != VALUE_CONSTANT || a->named_by_user)
        return NULL;
    Value *base = split_offset(a, &offset);
    if (base == a)
        return NULL;
    offset += op == OP_ADD ? b->number.integer : -b->number.integer;
    return build2(builder, offset < 0 ? OP_SUB : OP_ADD, base,
                  constant(builder->module, a->type, fabs((double)offset)));
}

static Value *fold_sum(Builder *builder, Op op, Value *a, Value *b)
{
    if (is_number(b, 0))
        return a;
    if (is_number(a, 0))
        return op == OP_ADD ? b : build1(builder, OP_NEG, b);
    if (negated(b))
        return build2(builder, op == OP_ADD ? OP_SUB : OP_ADD, a, negated(b));
    if (op == OP_ADD && negated(a))
        return build2(builder, OP_SUB, b, negated(a));
    if (op == OP_ADD && a == b)
        return build2(builder, OP_MUL, constant(builder->module, a->type, 2), a);
    return fold_offsets(builder, op, a, b);
}

static bool is_power_of_two(const Value *constant)
{
    int exponent = 0;
    return fabs(frexp(constant_real(constant), &exponent)) == 0.5;
}

/* Scaling by a power of two is exact, so it may join another constant, if the type holds their product. */
static Value *fold_scalings(Builder *builder, Value *factor, Value *product)
{
    if (factor->kind != VALUE_CONSTANT || !defined_by(product, OP_MUL) || product->named_by_user)
        return NULL;
    for (size_t i = 0; i < 2; i++) {
        Value *inner = product->inst->operands.items[i];
        if (inner->kind != VALUE_CONSTANT || !(is_power_of_two(inner) || is_power_of_two(factor)))
            continue;
        Number both = {0};
        evaluate_exact(OP_MUL, inner->type->scalar, (Number[]){factor->number, inner->number}, &both);
        if (!type_is_float(inner->type) || (both.real != 0 && fits(inner->type->scalar, both.real)))
            return build2(builder, OP_MUL, constant_number(builder->module, inner->type, both),
                          product->inst->operands.items[1 - i]);
    }
    return NULL;
}

static Value *without_sign(Builder *builder, Value *value)
{
    Value *scalar = operand_of(value, OP_SPLAT, 0);
    return scalar && negated(scalar) ? build_splat(builder, value->type, negated(scalar)) : negated(value);
}

/* Signs move outward, where a sum absorbs them. */
static Value *fold_signs(Builder *builder, Op op, Value *a, Value *b)
{
    if (!type_is_float(a->type))
        return NULL;
    Value *positive = without_sign(builder, a);
    if (positive)
        return build1(builder, OP_NEG, build2(builder, op, positive, b));
    positive = without_sign(builder, b);
    return positive ? build1(builder, OP_NEG, build2(builder, op, a, positive)) : NULL;
}

static Value *fold_product(Builder *builder, Value *a, Value *b)
{
    for (int i = 0; i < 2; i++) {
        Value *factor = i ? b : a, *other = i ? a : b, *scaled = NULL;
        if (is_number(factor, 0))
            return factor;
        if (is_number(factor, 1))
            return other;
        if (is_number(factor, -1))
            return build1(builder, OP_NEG, other);
        if ((scaled = fold_scalings(builder, factor, other)))
            return scaled;
    }
    return fold_signs(builder, OP_MUL, a, b);
}

static Value *fold_logic(Op op, Value *a, Value *b)
{
    double neutral = op == OP_AND;
    if (a == b || is_number(b, neutral) || is_number(a, 1 - neutral))
        return a;
    return is_number(a, neutral) || is_number(b, 1 - neutral) ? b : NULL;
}

static Value *fold_not(Builder *builder, Value *a)
{
    if (a->kind != VALUE_RESULT || a->inst->op == OP_NOT)
        return operand_of(a, OP_NOT, 0);
    Op op = a->inst->op;
    if (opposite_test(op) == OP_COUNT || a->named_by_user)
        return NULL;
    Value **x = a->inst->operands.items;
    bool unordered_differs = type_is_float(x[0]->type) && op != OP_EQUAL && op != OP_NOT_EQUAL;
    return unordered_differs ? NULL : build2(builder, opposite_test(op), x[0], x[1]);
}

static Value *fold_select(Builder *builder, Value *condition, Value *a, Value *b)
{
    if (condition->kind == VALUE_CONSTANT)
        return condition->number.integer ? a : b;
    if (a == b)
        return a;
    if (defined_by(condition, OP_SPLAT))
        return build3(builder, OP_SELECT, operand_of(condition, OP_SPLAT, 0), a, b);
    if (defined_by(condition, OP_NOT))
        return build3(builder, OP_SELECT, operand_of(condition, OP_NOT, 0), b, a);
    if (a->type != condition->type)
        return NULL;
    if (a->kind == VALUE_CONSTANT)
        return a->number.integer ? build2(builder, OP_OR, condition, b)
                                 : build2(builder, OP_AND, build1(builder, OP_NOT, condition), b);
    if (b->kind == VALUE_CONSTANT)
        return b->number.integer ? build2(builder, OP_OR, build1(builder, OP_NOT, condition), a)
                                 : build2(builder, OP_AND, condition, a);
    return NULL;
}

static Value *sum_of_parts(Builder *builder, const Inst *construct)
{
    Value *sum = build1(builder, OP_SUM, construct->operands.items[0]);
    for (size_t i = 1; i < construct->operands.count; i++)
        sum = build2(builder, OP_ADD, sum, build1(builder, OP_SUM, construct->operands.items[i]));
    return sum;
}

static Value *fold_lane_sum(Builder *builder, Value *a)
{
    Module *module = builder->module;
    Value *scalar = uniform_scalar(module, a);
    if (scalar)
        return build2(builder, OP_MUL, constant(module, scalar->type, (double)type_scalar_count(a->type)), scalar);
    if (negated(a))
        return build1(builder, OP_NEG, build1(builder, OP_SUM, negated(a)));
    if (is_kept_whole(a))
        return NULL;
    if (defined_by(a, OP_CONSTRUCT))
        return sum_of_parts(builder, a->inst);
    if (!defined_by(a, OP_MUL) && !defined_by(a, OP_DIV))
        return NULL;
    Op op = a->inst->op;
    Value **x = a->inst->operands.items;
    if ((scalar = uniform_scalar(module, x[1])))
        return build2(builder, op, build1(builder, OP_SUM, x[0]), scalar);
    if (op == OP_MUL && (scalar = uniform_scalar(module, x[0])))
        return build2(builder, op, scalar, build1(builder, OP_SUM, x[1]));
    return op == OP_MUL ? build2(builder, OP_DOT, x[0], x[1]) : NULL;
}

static Value *fold_bilinear(Builder *builder, Op op, const Type *type, Value *a, Value *b)
{
    if (is_number(a, 0) || is_number(b, 0))
        return zero(builder->module, type);
    if (op == OP_DOT && a->type->kind == TYPE_SCALAR)
        return build2(builder, OP_MUL, a, b);
    /* Mesa crashes on a product of two transposes that are not square. */
    Value *left = operand_of(b, OP_TRANSPOSE, 0), *right = operand_of(a, OP_TRANSPOSE, 0);
    if (op == OP_MATMUL && left && right)
        return build1(builder, OP_TRANSPOSE, build2(builder, op, left, right));
    return fold_signs(builder, op, a, b);
}

static Value *fold_identities(Builder *builder, Op op, const Type *type, Value **x)
{
    switch (op) {
    case OP_ADD:
    case OP_SUB: return fold_sum(builder, op, x[0], x[1]);
    case OP_MUL: return fold_product(builder, x[0], x[1]);
    case OP_DIV:
        if (is_number(x[1], 1) || (is_number(x[0], 0) && !is_number(x[1], 0)))
            return x[0];
        return fold_signs(builder, op, x[0], x[1]);
    case OP_NEG: return operand_of(x[0], OP_NEG, 0);
    case OP_AND:
    case OP_OR: return fold_logic(op, x[0], x[1]);
    case OP_NOT: return fold_not(builder, x[0]);
    case OP_MIN:
    case OP_MAX: return x[0] == x[1] ? x[0] : NULL;
    case OP_POW: return is_number(x[1], 1) ? x[0] : NULL;
    case OP_SELECT: return fold_select(builder, x[0], x[1], x[2]);
    case OP_ANY:
    case OP_ALL: return uniform_scalar(builder->module, x[0]);
    case OP_SUM: return fold_lane_sum(builder, x[0]);
    case OP_DOT:
    case OP_CROSS:
    case OP_MATMUL:
    case OP_OUTER: return fold_bilinear(builder, op, type, x[0], x[1]);
    case OP_LENGTH: return x[0]->type == type ? build1(builder, OP_ABS, x[0]) : NULL;
    case OP_TRANSPOSE: return is_number(x[0], 0) ? zero(builder->module, type) : operand_of(x[0], OP_TRANSPOSE, 0);
    case OP_COPY: return builder->opens_variables ? x[0] : NULL;
    case OP_DETACH:
        return !value_region(x[0]) || defined_by(x[0], OP_DETACH) || type->kind == TYPE_RESOURCE ? x[0] : NULL;
    case OP_GUARD: return is_number(x[0], 0) ? x[0] : x[0]->kind == VALUE_CONSTANT || x[0] == x[1] ? x[1] : NULL;
    case OP_CAP: return x[0]->kind == VALUE_CONSTANT ? x[0] : NULL;
    default: return NULL;
    }
}

Value *fold_arithmetic(Builder *builder, Op op, const Type *type, Values operands)
{
    Shape shape = op_info(op)->shape;
    bool lanewise = shape == SHAPE_LANEWISE || shape == SHAPE_TEST || op == OP_CONVERT;
    Value *folded = lanewise ? fold_constants(builder, op, type, operands) : NULL;
    /* The identities of arithmetic lose a NaN, or the sign of a zero. */
    bool is_kept = builder->is_precise && type_is_float(type) && ((op >= OP_ADD && op <= OP_DIV) || op == OP_POW);
    if (!folded && !is_kept)
        folded = fold_identities(builder, op, type, operands.items);
    return !folded && lanewise ? fold_spread(builder, op, type, operands) : folded;
}
