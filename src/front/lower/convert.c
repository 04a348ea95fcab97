/* Conversions, what each costs an overload, and the type that operands have in common. */
#include "front/lower/operands.h"
#include "front/sema/types.h"
#include "front/slang/slang.h"

/* As DXC ranks them: one of a kind outweighs any number of the kinds before it. */
#define COST_OF_SPREADING ((uint64_t)COST_OF_CHANGE)
#define COST_OF_WIDENING (UINT64_C(1) << 16)
#define COST_OF_NARROWING (UINT64_C(1) << 28)
#define COST_OF_RECASTING (UINT64_C(1) << 36)
#define COST_OF_TRUNCATING (UINT64_C(1) << 48)

static uint32_t columns_of(const Type *type)
{
    return type->kind == TYPE_MATRIX ? type->element->count : 1;
}

static uint64_t shape_cost(const Front *front, const Type *from, const Type *to)
{
    size_t has = type_scalar_count(from), wants = type_scalar_count(to);
    if (from->kind == to->kind && from->count == to->count && has == wants)
        return 0;
    if (!front->hlsl)
        return NO_CONVERSION;
    if (has == 1 || (from->kind != to->kind && has == wants))
        return COST_OF_SPREADING;
    if (from->kind == to->kind)
        return from->count >= to->count && columns_of(from) >= columns_of(to) ? COST_OF_TRUNCATING : NO_CONVERSION;
    const Type *matrix = from->kind == TYPE_MATRIX ? from : to;
    bool is_line = matrix->count == 1 || columns_of(matrix) == 1;
    return has > wants && (wants == 1 || is_line) ? COST_OF_TRUNCATING : NO_CONVERSION;
}

static uint64_t scalar_cost(const Front *front, Operand operand, Scalar to)
{
    Scalar from = operand.type->scalar;
    if (from == to)
        return 0;
    bool same_family = from != SCALAR_BOOL && to != SCALAR_BOOL && scalar_is_float(from) == scalar_is_float(to);
    if (operand.is_literal && same_family)
        return to > from ? (uint64_t)(to - from) : (uint64_t)SCALAR_COUNT + (from - to);
    if (!front->hlsl && (from == SCALAR_BOOL || to < from))
        return NO_CONVERSION;
    if (same_family)
        return to > from ? COST_OF_WIDENING * (to - from) : COST_OF_NARROWING;
    return COST_OF_RECASTING + (to != SCALAR_FLOAT && to != SCALAR_INT ? COST_OF_NARROWING : 0);
}

uint64_t conversion_cost(Front *front, Operand from, const Type *to)
{
    if (!from.type || from.type == to)
        return 0;
    if (types_agree(from.type, to))
        return COST_OF_CHANGE;
    if (from.list)
        return to->kind == TYPE_SCALAR ? COST_OF_TRUNCATING : COST_OF_SPREADING;
    if (converts_by_interface(front, from.type, to, from.may_downcast))
        return COST_OF_TRUNCATING + (is_interface(front, from.type) ? COST_OF_TRUNCATING : 0);
    if (from.type->kind == TYPE_STRUCT && derives_from(front, from.type, to))
        return COST_OF_TRUNCATING;
    if (!type_is_numeric(from.type) || !type_is_numeric(to) || (to->name && from.type != to))
        return NO_CONVERSION;
    uint64_t shape = shape_cost(front, from.type, to), scalar = scalar_cost(front, from, to->scalar);
    if (shape == NO_CONVERSION || scalar == NO_CONVERSION)
        return NO_CONVERSION;
    return shape + scalar + (from.type->name ? COST_OF_CHANGE : 0);
}

static void require_number(Front *front, Operand operand)
{
    if (!type_is_numeric(operand.type))
        fail(front, operand.token, "expected a scalar, vector or matrix, found '%s'", spell(front, operand.type));
}

Value *convert_scalar(Front *front, Operand from, Scalar scalar)
{
    require_number(front, from);
    Value *value = from.wide && scalar == SCALAR_DOUBLE ? from.wide : load(front, from);
    return build_convert(front->now.builder, type_with_scalar(front->types, from.type, scalar), value);
}

static Value *truncated(Front *front, Value *value, const Type *shape, uint32_t token)
{
    Builder *builder = front->now.builder;
    const Type *to = type_with_scalar(front->types, shape, value->type->scalar);
    if (value->type == to)
        return value;
    if (value->type->kind != TYPE_MATRIX && to->kind != TYPE_MATRIX)
        return build_swizzle(builder, value, (Lanes){(uint8_t)to->count, {0, 1, 2, 3}});
    if (value->type->kind != to->kind)
        return assemble(front, to, (Operands){(Operand[]){of_value(value, token)}, 1, 0}, true, token);
    Value *rows[4] = {0};
    for (uint32_t i = 0; i < to->count; i++)
        rows[i] = truncated(front, build_part(builder, value, i), to->element, token);
    return build_construct(builder, to, (Values){rows, to->count, 0});
}

static Value *convert_number_to(Front *front, Operand from, const Type *to)
{
    Builder *builder = front->now.builder;
    if (from.type->kind != TYPE_SCALAR) {
        const Type *shape = type_scalar_count(from.type) == 1 ? type_scalar(front->types, to->scalar) : to;
        from = of_value(truncated(front, load(front, from), shape, from.token), from.token);
    }
    Value *value = convert_scalar(front, from, to->scalar);
    return to->name ? build_convert(builder, to, value) : build_splat(builder, to, value);
}

Value *convert(Front *front, Operand from, const Type *to)
{
    if (types_agree(from.type, to))
        return load(front, from);
    if (from.list)
        return lower_initializer(front, to, from.list);
    if (is_interface(front, to) || converts_by_interface(front, from.type, to, from.may_downcast))
        return convert_by_interface(front, from, to);
    if (type_is_numeric(from.type) && type_is_numeric(to) && shape_cost(front, from.type, to) != NO_CONVERSION)
        return convert_number_to(front, from, to);
    bool same_length = from.type->kind == TYPE_ARRAY && to->kind == TYPE_ARRAY && from.type->count == to->count &&
                       type_is_numeric(from.type->element) && type_is_numeric(to->element) &&
                       !shape_cost(front, from.type->element, to->element);
    if (same_length || (from.type->kind == TYPE_STRUCT && derives_from(front, from.type, to)))
        return assemble(front, to, (Operands){&from, 1, 0}, true, from.token);
    fail(front, from.token, "cannot convert '%s' to '%s'", spell(front, from.type), spell(front, to));
}

Value *cast(Front *front, Operand from, const Type *to)
{
    from.may_downcast = true;
    if (converts_by_interface(front, from.type, to, true) || is_interface(front, from.type) ||
        (is_interface(front, to) && from.type->kind != TYPE_SCALAR))
        return convert(front, from, to);
    if (from.type == to || (type_is_numeric(from.type) && type_is_numeric(to)) || to->kind == TYPE_RESOURCE)
        return convert(front, from, to);
    if (from.type->kind == TYPE_SCALAR)
        return fill(front, to, from);
    return assemble(front, to, (Operands){&from, 1, 0}, true, from.token);
}

Value *as_condition(Front *front, Operand operand)
{
    return convert(front, operand, type_scalar(front->types, SCALAR_BOOL));
}

static uint32_t fewer(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

static const Type *common_shape(Front *front, const Type *shape, Operand operand)
{
    const Type *other = operand.type, *common = shape;
    if (type_scalar_count(other) == 1 || type_scalar_count(shape) == 1)
        return shape->kind == TYPE_SCALAR || type_scalar_count(other) > 1 ? other : shape;
    if (shape->kind == TYPE_VECTOR && other->kind == TYPE_VECTOR)
        common = type_vector(front->types, shape->scalar, fewer(shape->count, other->count));
    else if (shape->kind == other->kind)
        common = type_matrix(front->types, shape->scalar, fewer(shape->count, other->count),
                             fewer(columns_of(shape), columns_of(other)));
    else if (type_scalar_count(other) < type_scalar_count(shape))
        common = other;
    if (shape_cost(front, shape, common) == NO_CONVERSION || shape_cost(front, other, common) == NO_CONVERSION)
        fail(front, operand.token, "'%s' and '%s' do not have the same shape", spell(front, shape),
             spell(front, other));
    return common;
}

const Type *common_type(Front *front, const Operand *operands, size_t count)
{
    const Type *shape = type_scalar(front->types, SCALAR_BOOL);
    Scalar typed = SCALAR_BOOL, literal = SCALAR_BOOL;
    bool has_negative = false;
    for (size_t i = 0; i < count; i++) {
        require_number(front, operands[i]);
        shape = common_shape(front, shape, operands[i]);
        Scalar *highest = operands[i].is_literal ? &literal : &typed;
        if (operands[i].type->scalar > *highest)
            *highest = operands[i].type->scalar;
        has_negative = has_negative || (operands[i].wide && constant_real(operands[i].wide) < 0);
    }
    if (literal == SCALAR_UINT && has_negative)
        literal = SCALAR_INT64;
    bool literal_wins = typed == SCALAR_BOOL || (!scalar_is_float(typed) && scalar_is_float(literal));
    return type_with_scalar(front->types, shape, literal_wins ? literal : typed);
}

Value *convert_lanes(Front *front, Operand from, const Type *type)
{
    return from.type->kind == TYPE_SCALAR ? convert_scalar(front, from, type->scalar) : convert(front, from, type);
}
