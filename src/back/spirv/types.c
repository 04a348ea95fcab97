/* The types of values, and constants. */
#include <math.h>
#include <string.h>

#include "back/spirv/code.h"
#include "back/spirv/memory.h"
#include "ir/evaluate.h"

Scalar compiled_scalar(const SpirvWriter *writer, Scalar scalar)
{
    return stored_scalar(scalar, writer->packer.has_16_bit_types);
}

uint32_t width_of(const SpirvWriter *writer, Scalar scalar)
{
    return 8 * scalar_bytes(compiled_scalar(writer, scalar));
}

const Type *vector_of(SpirvWriter *writer, Scalar scalar, uint32_t lanes)
{
    return type_vector(writer->types, scalar, lanes);
}

const Type *flattened(SpirvWriter *writer, const Type *type)
{
    bool is_line = type->kind == TYPE_MATRIX && (type->count == 1 || type->element->count == 1);
    return is_line ? vector_of(writer, type->scalar, type->count * type->element->count) : type;
}

bool is_native_matrix(const Type *type)
{
    return type->kind == TYPE_MATRIX && type_is_float(type) && type->count > 1 && type->element->count > 1;
}

static Id define_type(SpirvWriter *writer, SpvOp op, Words operands)
{
    return define_once(&writer->out, SECTION_GLOBALS, op, 0, operands);
}

Id pointer_type(SpirvWriter *writer, SpvStorageClass storage, Id pointee)
{
    return define_type(writer, SpvOpTypePointer, WORDS(storage, pointee));
}

static void require_arithmetic(SpirvWriter *writer, Scalar scalar)
{
    uint32_t width = width_of(writer, scalar);
    if (width == 8)
        require(&writer->out, SpvCapabilityInt8);
    else if (width == 16)
        require(&writer->out, scalar_is_float(scalar) ? SpvCapabilityFloat16 : SpvCapabilityInt16);
    else if (width == 64)
        require(&writer->out, scalar_is_float(scalar) ? SpvCapabilityFloat64 : SpvCapabilityInt64);
}

void require_converted_types(SpirvWriter *writer)
{
    for (Scalar scalar = 0; scalar < SCALAR_COUNT; scalar++)
        if (writer->is_converted_to[scalar] && !(writer->stored_widths & width_of(writer, scalar)))
            require_arithmetic(writer, scalar);
}

Id bare_type_id(SpirvWriter *writer, const Type *type)
{
    type = flattened(writer, type);
    Scalar scalar = type->scalar;
    uint32_t width = width_of(writer, scalar);
    if (width == 64 || type->kind == TYPE_MATRIX)
        require_arithmetic(writer, scalar);
    if (type->kind != TYPE_SCALAR) {
        Id part = bare_type_id(writer, type->element);
        if (type->kind == TYPE_MATRIX && !is_native_matrix(type))
            return define_type(writer, SpvOpTypeArray, WORDS(part, uint_id(writer, type->count)));
        return define_type(writer, type->kind == TYPE_MATRIX ? SpvOpTypeMatrix : SpvOpTypeVector,
                           WORDS(part, type->count));
    }
    if (scalar == SCALAR_BOOL)
        return define_type(writer, SpvOpTypeBool, NO_WORDS);
    return scalar_is_float(scalar) ? define_type(writer, SpvOpTypeFloat, WORDS(width))
                                   : define_type(writer, SpvOpTypeInt, WORDS(width, !scalar_is_unsigned(scalar)));
}

Id define_struct(SpirvWriter *writer, const Type *type, Words members)
{
    Id id = define(&writer->out, SECTION_GLOBALS, SpvOpTypeStruct, 0, members);
    give_name(&writer->out, id, type->name);
    for (uint32_t i = 0; i < type->count; i++)
        put(&writer->out, SECTION_NAMES, SpvOpMemberName,
            joined(writer->arena, WORDS(id, i), string_words(writer->arena, type->fields[i].name)));
    return id;
}

static Id new_type_id(SpirvWriter *writer, const Type *type)
{
    Words members = {0};
    switch (type->kind) {
    case TYPE_VOID: return define_type(writer, SpvOpTypeVoid, NO_WORDS);
    case TYPE_RESOURCE: return type_id(writer, vector_of(writer, SCALAR_UINT, 1));
    case TYPE_ARRAY:
        if (!type->count)
            decline(writer, "an array of no fixed length outside a buffer");
        PUSH(writer->arena, members, type_id(writer, type->element));
        return define_type(writer, SpvOpTypeArray, WORDS(members.items[0], length_id(writer, type)));
    case TYPE_STRUCT:
        for (uint32_t i = 0; i < type->count; i++)
            PUSH(writer->arena, members, type_id(writer, type->fields[i].type));
        return define_struct(writer, type, members);
    default: require_arithmetic(writer, type->scalar); return bare_type_id(writer, type);
    }
}

Id type_id(SpirvWriter *writer, const Type *type)
{
    if (!map_number(&writer->type_ids, type))
        map_put_number(&writer->type_ids, type, new_type_id(writer, type));
    return (Id)map_number(&writer->type_ids, type);
}

/* Rounds to the nearest, and ties to even. */
static uint32_t half_bits(double number)
{
    enum { FRACTION_BITS = 10, LEAST_EXPONENT = -14, INFINITE = 0x7C00, SIGN = 0x8000 };
    int exponent = fabs(number) < ldexp(1, LEAST_EXPONENT) ? LEAST_EXPONENT : ilogb(number);
    double bits = nearbyint(ldexp(fabs(number), FRACTION_BITS - exponent)) +
                  ldexp((double)exponent - LEAST_EXPONENT, FRACTION_BITS);
    return (bits < INFINITE ? (uint32_t)bits : INFINITE) | (number < 0 ? SIGN : 0);
}

Words literal_words(SpirvWriter *writer, Scalar scalar, Number number)
{
    scalar = compiled_scalar(writer, scalar);
    uint64_t bits = (uint64_t)(scalar_is_float(scalar) ? number.integer : wrap_integer(scalar, number.integer));
    uint32_t low = (uint32_t)bits;
    if (scalar == SCALAR_FLOAT)
        memcpy(&low, &(float){(float)number.real}, sizeof low);
    else if (scalar == SCALAR_HALF)
        low = half_bits(isfinite(number.real) ? number.real : copysign(1e9, number.real));
    return joined(writer->arena, WORDS(low), scalar_bytes(scalar) == 8 ? WORDS((uint32_t)(bits >> 32)) : NO_WORDS);
}

TypedId constant_term(SpirvWriter *writer, const Type *type, Number number)
{
    Id id = type_id(writer, type);
    const Type *flat = flattened(writer, type);
    if (!type_is_numeric(type))
        return (TypedId){define_constant(&writer->out, SpvOpConstantNull, id, NO_WORDS), type};
    if (flat->kind != TYPE_SCALAR) {
        Id part = constant_term(writer, flat->element, number).id, parts[] = {part, part, part, part};
        return (TypedId){define_constant(&writer->out, SpvOpConstantComposite, id, (Words){parts, flat->count, 0}),
                         type};
    }
    if (type->scalar == SCALAR_BOOL)
        return (TypedId){
            define_constant(&writer->out, number.integer ? SpvOpConstantTrue : SpvOpConstantFalse, id, NO_WORDS), type};
    return (TypedId){define_constant(&writer->out, SpvOpConstant, id, literal_words(writer, type->scalar, number)),
                     type};
}

TypedId number_term(SpirvWriter *writer, const Type *type, double number)
{
    return constant_term(writer, type, convert_number(SCALAR_DOUBLE, type->scalar, (Number){.real = number}));
}

Id uint_id(SpirvWriter *writer, uint32_t number)
{
    return constant_term(writer, vector_of(writer, SCALAR_UINT, 1), (Number){.integer = number}).id;
}

bool is_made_of_constants(const Value *value)
{
    if (constant_of(value))
        return true;
    if (!defined_by(value, OP_CONSTRUCT))
        return false;
    FOR_EACH (i, value->inst->operands) {
        const Value *part = value->inst->operands.items[i];
        if (!is_made_of_constants(part) || (value->type->kind == TYPE_VECTOR && part->type->kind != TYPE_SCALAR))
            return false;
    }
    return true;
}

Id constant_id(SpirvWriter *writer, const Value *value)
{
    if (!is_made_of_constants(value))
        return 0;
    if (constant_of(value))
        return constant_term(writer, value->type, constant_of(value)->number).id;
    Words parts = {0};
    FOR_EACH (i, value->inst->operands)
        PUSH(writer->arena, parts, constant_id(writer, value->inst->operands.items[i]));
    return compose(writer, value->type, parts).id;
}
