/* The operators that evaluate all their operands. */
#include "front/lower/calls.h"
#include "front/lower/operands.h"
#include "ir/evaluate.h"

static const Type *arithmetic_type(Front *front, const Type *type)
{
    return type_with_scalar(front->types, type, type->scalar == SCALAR_BOOL ? SCALAR_INT : type->scalar);
}

static _Noreturn void fail_operands(Front *front, Operand left, Operand right, uint32_t token)
{
    fail(front, token, "'%s' cannot be applied to '%s' and '%s'", text_at(front, token), spell(front, left.type),
         spell(front, right.type));
}

/* GLSL compares whole values. */
static Value *all_equal(Front *front, Op op, Value *a, Value *b)
{
    Builder *builder = front->now.builder;
    if (a->type->kind == TYPE_SCALAR || a->type->kind == TYPE_VECTOR)
        return build1(builder, op == OP_EQUAL ? OP_ALL : OP_ANY, build2(builder, op, a, b));
    Value *result = constant_bool(front->module, op == OP_EQUAL);
    for (uint32_t i = 0; i < a->type->count; i++) {
        Value *left = build_part(builder, a, i), *right = build_part(builder, b, i);
        result = build2(builder, op == OP_EQUAL ? OP_AND : OP_OR, result, all_equal(front, op, left, right));
    }
    return result;
}

static uint32_t columns_in(const Type *type)
{
    return type->kind == TYPE_MATRIX ? type->element->count : type->count;
}

Value *multiply(Front *front, Operand left, Operand right, uint32_t token)
{
    if (!type_is_numeric(left.type) || !type_is_numeric(right.type))
        fail_operands(front, left, right, token);
    if (left.type->kind == TYPE_SCALAR || right.type->kind == TYPE_SCALAR)
        return apply_binary(front, W_STAR, left, right, token).value;
    Types *types = front->types;
    Operand scalars[] = {left, right};
    for (size_t i = 0; i < COUNT_OF(scalars); i++)
        scalars[i].type = type_scalar(types, scalars[i].type->scalar);
    Scalar scalar = arithmetic_type(front, common_type(front, scalars, 2))->scalar;
    uint32_t inner = columns_in(left.type) < right.type->count ? columns_in(left.type) : right.type->count;
    if (!front->hlsl && columns_in(left.type) != right.type->count)
        fail_operands(front, right, left, token);
    const Type *line = type_vector(types, scalar, inner);
    bool left_matrix = left.type->kind == TYPE_MATRIX, right_matrix = right.type->kind == TYPE_MATRIX;
    Value *a = convert(front, left, left_matrix ? type_matrix(types, scalar, left.type->count, inner) : line);
    Value *b = convert(front, right, right_matrix ? type_matrix(types, scalar, inner, columns_in(right.type)) : line);
    return build2(builder_on(front, token), left_matrix || right_matrix ? OP_MATMUL : OP_DOT, a, b);
}

static const Type *operand_type(Front *front, Word word, Operand left, Operand right)
{
    const Type *type = common_type(front, (Operand[]){left, right}, 2);
    if (word == W_AND || word == W_OR || word == W_XOR)
        return type_with_scalar(front->types, type, SCALAR_BOOL);
    if ((word == W_SHIFT_LEFT || word == W_SHIFT_RIGHT) && !left.is_literal)
        type = type_with_scalar(front->types, type, left.type->scalar);
    return word == W_EQUAL || word == W_NOT_EQUAL ? type : arithmetic_type(front, type);
}

static bool is_wide_constant(Operand operand)
{
    return operand.wide && operand.wide->kind == VALUE_CONSTANT;
}

static bool is_integer_literal(Operand operand)
{
    return operand.is_literal && operand.value && operand.value->kind == VALUE_CONSTANT &&
           operand.type->kind == TYPE_SCALAR && !type_is_float(operand.type);
}

/* DXC works on integer literals in 64 bits. NULL where the result is no constant. */
static Value *fold_literals(Front *front, Op op, Operand left, Operand right)
{
    bool is_unsigned = left.type->scalar == SCALAR_UINT64 || right.type->scalar == SCALAR_UINT64;
    const Type *type = type_scalar(front->types, is_unsigned ? SCALAR_UINT64 : SCALAR_INT64);
    Number result;
    if (!evaluate_exact(op, type->scalar, (Number[]){left.value->number, right.value->number}, &result))
        return NULL;
    return op_info(op)->shape == SHAPE_TEST ? constant_bool(front->module, result.integer)
                                            : constant_number(front->module, type, result);
}

static Operand apply_lanewise(Front *front, Word word, Operand left, Operand right, uint32_t token)
{
    Op op = binary_op(word);
    const Type *type = operand_type(front, word, left, right);
    if (type_is_float(type) && op == OP_REM && front->hlsl)
        op = OP_FMOD;
    if (type_is_float(type) && (op == OP_REM || (op >= OP_BIT_AND && op <= OP_SHIFT_RIGHT)))
        fail_operands(front, left, right, token);
    Value *folded = is_integer_literal(left) && is_integer_literal(right) && !type_is_bool(type)
                        ? fold_literals(front, op, left, right)
                        : NULL;
    if (folded)
        return type_is_bool(folded->type) ? of_value(folded, token) : integer_literal(front, folded, token);
    Builder *builder = builder_on(front, token);
    Value *a = convert_lanes(front, left, type), *b = convert_lanes(front, right, type);
    if (builder->span && (word == W_STAR || word == W_PERCENT))
        map_put(&front->operand_types, builder->span, a->type->kind == TYPE_SCALAR ? a->type : b->type);
    if (!front->hlsl && (op == OP_EQUAL || op == OP_NOT_EQUAL)) {
        Value *spread = build_splat(builder, type, b);
        return of_value(all_equal(front, op, build_splat(builder, type, a), spread), token);
    }
    Operand result = of_value(build2(builder, op, a, b), token);
    result.is_literal = left.is_literal && right.is_literal && !type_is_bool(result.type);
    if (is_wide_constant(left) && is_wide_constant(right) && type_is_float(result.type)) {
        Value *wide = convert_scalar(front, left, SCALAR_DOUBLE);
        wide = build2(builder, op, wide, convert_scalar(front, right, SCALAR_DOUBLE));
        result.wide = wide->kind == VALUE_CONSTANT ? wide : NULL;
        result.value = result.wide ? constant(front->module, result.type, constant_real(wide)) : result.value;
    }
    return result;
}

Operand apply_binary(Front *front, Word word, Operand left, Operand right, uint32_t token)
{
    if (front->hlsl && (left.type->kind == TYPE_STRUCT || right.type->exact_name))
        return call_operator(front, op_info(binary_op(word))->symbol, (Operands){(Operand[]){left, right}, 2, 0},
                             token);
    if (type_is_numeric(left.type) && type_is_numeric(right.type)) {
        bool is_product = !front->hlsl && word == W_STAR && left.type->kind != TYPE_SCALAR &&
                          right.type->kind != TYPE_SCALAR &&
                          (left.type->kind == TYPE_MATRIX || right.type->kind == TYPE_MATRIX);
        return is_product ? of_value(multiply(front, right, left, token), token)
                          : apply_lanewise(front, word, left, right, token);
    }
    if (left.type->is_reference || right.type->is_reference)
        unsupported(front, token, "arithmetic on a buffer reference", "give its block an array, and index that");
    if ((word != W_EQUAL && word != W_NOT_EQUAL) || left.type != right.type || type_contains(left.type, TYPE_RESOURCE))
        fail_operands(front, left, right, token);
    builder_on(front, token);
    Value *a = load(front, left);
    return of_value(all_equal(front, binary_op(word), a, load(front, right)), token);
}

Operand apply_unary(Front *front, Word word, Operand operand, uint32_t token)
{
    Builder *builder = builder_on(front, token);
    if (word == W_NO_DIFF)
        return operand.type->kind == TYPE_VOID || operand.is_literal
                   ? operand
                   : of_value(detached(front, load(front, operand)), token);
    if (front->hlsl && operand.type->kind == TYPE_STRUCT)
        return call_operator(front, text_at(front, token), (Operands){&operand, 1, 0}, token);
    if (!type_is_numeric(operand.type) || (word == W_TILDE && type_is_float(operand.type)))
        fail(front, token, "'%s' cannot be applied to '%s'", text_at(front, token), spell(front, operand.type));
    if (word == W_NOT)
        return of_value(build1(builder, OP_NOT, convert_scalar(front, operand, SCALAR_BOOL)), token);
    if (is_integer_literal(operand) && word != W_PLUS)
        return integer_literal(front, fold_literals(front, word == W_MINUS ? OP_NEG : OP_BIT_NOT, operand, operand),
                               token);
    Value *value = convert_scalar(front, operand, arithmetic_type(front, operand.type)->scalar), *wide = operand.wide;
    if (word != W_PLUS) {
        Op op = word == W_MINUS ? OP_NEG : OP_BIT_NOT;
        value = build1(builder, op, value);
        wide = wide ? build1(builder, op, wide) : NULL;
    }
    return (Operand){
        .type = value->type, .value = value, .wide = wide, .is_literal = operand.is_literal, .token = token};
}
