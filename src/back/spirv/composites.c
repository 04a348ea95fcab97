/* Taking values apart, putting them together, and converting them. */
#include "back/spirv/code.h"

static bool is_own_part(const Type *type)
{
    return type->kind == TYPE_SCALAR || (type->kind == TYPE_MATRIX && type->count == 1);
}

TypedId part_of(SpirvWriter *writer, TypedId whole, uint32_t index)
{
    const Type *type = whole.type->kind == TYPE_SCALAR ? whole.type : type_part(whole.type, index);
    return is_own_part(whole.type) ? (TypedId){whole.id, type}
                                   : emit(writer, SpvOpCompositeExtract, type, WORDS(whole.id, index));
}

TypedId compose(SpirvWriter *writer, const Type *type, Words parts)
{
    if (parts.count == 1 && type_is_numeric(type))
        return (TypedId){parts.items[0], type};
    bool constant = parts.count == type->count;
    for (size_t i = 0; i < parts.count && constant; i++)
        constant = is_constant(&writer->out, parts.items[i]);
    if (constant)
        return (TypedId){define_constant(&writer->out, SpvOpConstantComposite, type_id(writer, type), parts), type};
    return emit(writer, SpvOpCompositeConstruct, type, parts);
}

TypedId splat(SpirvWriter *writer, const Type *type, TypedId scalar)
{
    Id part = type->kind == TYPE_MATRIX ? splat(writer, type->element, scalar).id : scalar.id;
    Words parts = {0};
    while (parts.count < type->count)
        PUSH(writer->arena, parts, part);
    return compose(writer, type, parts);
}

TypedId swizzle(SpirvWriter *writer, TypedId vector, Lanes lanes)
{
    if (lanes.count == 1)
        return part_of(writer, vector, lanes.at[0]);
    Id operands[] = {vector.id, vector.id, lanes.at[0], lanes.at[1], lanes.at[2], lanes.at[3]};
    return emit(writer, SpvOpVectorShuffle, vector_of(writer, vector.type->scalar, lanes.count),
                (Words){operands, 2 + lanes.count, 0});
}

TypedId set_lanes(SpirvWriter *writer, TypedId whole, Lanes lanes, TypedId part)
{
    if (lanes.count == 1)
        return emit(writer, SpvOpCompositeInsert, whole.type, WORDS(part.id, whole.id, lanes.at[0]));
    Id operands[] = {whole.id, part.id, 0, 1, 2, 3};
    for (uint32_t i = 0; i < lanes.count; i++)
        operands[2 + lanes.at[i]] = whole.type->count + i;
    return emit(writer, SpvOpVectorShuffle, whole.type, (Words){operands, 2 + whole.type->count, 0});
}

static TypedId resize(SpirvWriter *writer, TypedId term, uint32_t lanes)
{
    uint32_t count = term.type->count;
    const Type *type = vector_of(writer, term.type->scalar, lanes);
    if (count == lanes)
        return term;
    if (count == 1)
        return splat(writer, type, term);
    if (count > lanes)
        return swizzle(writer, term, (Lanes){(uint8_t)lanes, {0, 1, 2, 3}});
    Id zero = number_term(writer, term.type->element, 0).id;
    return compose(writer, type, lanes - count == 1 ? WORDS(term.id, zero) : WORDS(term.id, zero, zero));
}

/* A change of width alone needs no capability for arithmetic in the narrow type. */
static TypedId change_width(SpirvWriter *writer, SpvOp op, TypedId term, const Type *type)
{
    writer->is_converted_to[type->scalar] = true;
    return (TypedId){define(&writer->out, SECTION_CODE, op, bare_type_id(writer, type), WORDS(term.id)), type};
}

static TypedId convert_integer(SpirvWriter *writer, TypedId term, const Type *type)
{
    Scalar from = compiled_scalar(writer, term.type->scalar), to = compiled_scalar(writer, type->scalar);
    if (scalar_bytes(from) == scalar_bytes(to))
        return bitcast(writer, term, type);
    if (!scalar_is_unsigned(from))
        return change_width(writer, SpvOpSConvert, term, type);
    if (scalar_is_unsigned(to))
        return change_width(writer, SpvOpUConvert, term, type);
    /* Each unsigned scalar follows its signed one. */
    return bitcast(writer, change_width(writer, SpvOpUConvert, term, vector_of(writer, to + 1, type->count)), type);
}

static TypedId convert_lanes(SpirvWriter *writer, TypedId term, const Type *type)
{
    Scalar from = compiled_scalar(writer, term.type->scalar), to = compiled_scalar(writer, type->scalar);
    if (from == to)
        return (TypedId){term.id, type};
    if (from == SCALAR_BOOL) {
        TypedId zero = number_term(writer, type, 0);
        return choose(writer, term, number_term(writer, type, 1), zero);
    }
    if (to == SCALAR_BOOL)
        return operate(writer, OP_NOT_EQUAL, type, two_inputs(term, number_term(writer, term.type, 0)));
    if (scalar_is_float(from) == scalar_is_float(to))
        return scalar_is_float(to) ? change_width(writer, SpvOpFConvert, term, type)
                                   : convert_integer(writer, term, type);
    type_id(writer, term.type);
    if (scalar_is_float(from))
        return emit(writer, scalar_is_unsigned(to) ? SpvOpConvertFToU : SpvOpConvertFToS, type, WORDS(term.id));
    return emit(writer, scalar_is_unsigned(from) ? SpvOpConvertUToF : SpvOpConvertSToF, type, WORDS(term.id));
}

static TypedId by_rows(SpirvWriter *writer, TypedId (*change)(SpirvWriter *, TypedId, const Type *), TypedId term,
                       const Type *type)
{
    Id rows[4] = {0};
    for (uint32_t i = 0; i < type->count; i++)
        rows[i] = change(writer, part_of(writer, term, i), type->element).id;
    return compose(writer, type, (Words){rows, type->count, 0});
}

TypedId converted(SpirvWriter *writer, TypedId term, const Type *type)
{
    if (term.type == type)
        return term;
    if (!type_is_numeric(type) || !type_is_numeric(term.type) ||
        (type->kind == TYPE_MATRIX) != (term.type->kind == TYPE_MATRIX))
        decline(writer, "a '%s' in place of a '%s'",
                type_spelling(writer->arena, term.type, writer->shader->dialect.language),
                type_spelling(writer->arena, type, writer->shader->dialect.language));
    if (type->kind == TYPE_MATRIX)
        return by_rows(writer, converted, term, type);
    return convert_lanes(writer, resize(writer, term, type->count), type);
}

TypedId bitcast(SpirvWriter *writer, TypedId term, const Type *type)
{
    if (type->kind == TYPE_MATRIX)
        return by_rows(writer, bitcast, term, type);
    if (type_id(writer, term.type) == type_id(writer, type))
        return (TypedId){term.id, type};
    return emit(writer, SpvOpBitcast, type, WORDS(term.id));
}

TypedId choose(SpirvWriter *writer, TypedId condition, TypedId then, TypedId otherwise)
{
    const Type *type = then.type;
    if (type->kind == TYPE_SCALAR || type->kind == TYPE_VECTOR) {
        condition = resize(writer, condition, type->count);
        return emit(writer, SpvOpSelect, type, WORDS(condition.id, then.id, otherwise.id));
    }
    if (type->length)
        decline(writer, "a choice between arrays whose length the host sets");
    Words parts = {0};
    for (uint32_t i = 0; i < type->count; i++) {
        TypedId first = part_of(writer, then, i), second = part_of(writer, otherwise, i);
        PUSH(writer->arena, parts, choose(writer, condition, first, second).id);
    }
    return compose(writer, type, parts);
}
