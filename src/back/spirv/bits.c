/* Built-ins that count, pack and reinterpret bits. */
#include "back/spirv/code.h"

static TypedId lane_of(SpirvWriter *writer, const Inst *call, size_t index, Scalar scalar, uint32_t lane)
{
    return part_of(writer, operand_as(writer, call, index, scalar, call->results.items[0]->type->count), lane);
}

/* One lane of f32tof16, f16tof32 or asdouble. */
static TypedId repack(SpirvWriter *writer, const Inst *call, uint32_t lane)
{
    const Type *type = vector_of(writer, call->callee->result->scalar, 1), *floats = vector_of(writer, SCALAR_FLOAT, 2);
    TypedId first = lane_of(writer, call, 0, type_is_float(type) ? SCALAR_UINT : SCALAR_FLOAT, lane);
    if (type->scalar == SCALAR_FLOAT)
        return part_of(writer, emit_extended(writer, GLSLstd450UnpackHalf2x16, floats, WORDS(first.id)), 0);
    TypedId second =
        type_is_float(type) ? lane_of(writer, call, 1, SCALAR_UINT, lane) : number_term(writer, first.type, 0);
    TypedId pair = compose(writer, vector_of(writer, first.type->scalar, 2), WORDS(first.id, second.id));
    return type_is_float(type) ? bitcast(writer, pair, type)
                               : emit_extended(writer, GLSLstd450PackHalf2x16, type, WORDS(pair.id));
}

static TypedId repack_lanes(SpirvWriter *writer, const Inst *call)
{
    const Type *type = call->callee->result;
    Id lanes[4];
    for (uint32_t i = 0; i < type->count; i++)
        lanes[i] = repack(writer, call, i).id;
    return compose(writer, type, (Words){lanes, type->count, 0});
}

/* Vulkan counts the bits of 32-bit integers only. */
static TypedId as_words(SpirvWriter *writer, TypedId term)
{
    if (width_of(writer, term.type->scalar) != 32 || type_is_float(term.type))
        decline(writer, "counting or moving the bits of anything but 32-bit integers");
    return type_is_bool(term.type) ? converted(writer, term, type_with_scalar(writer->types, term.type, SCALAR_UINT))
                                   : term;
}

static TypedId edit_field(SpirvWriter *writer, const Inst *call, TypedId value, bool inserts)
{
    Words operands = joined(writer->arena, WORDS(value.id), NO_WORDS);
    if (inserts)
        PUSH(writer->arena, operands, converted(writer, operand(writer, call, 1), value.type).id);
    for (size_t i = 1; i <= 2; i++)
        PUSH(writer->arena, operands, operand_as(writer, call, inserts + i, SCALAR_INT, 1).id);
    SpvOp extract = scalar_is_unsigned(value.type->scalar) ? SpvOpBitFieldUExtract : SpvOpBitFieldSExtract;
    return emit(writer, inserts ? SpvOpBitFieldInsert : extract, value.type, operands);
}

static TypedId pair_from(SpirvWriter *writer, SpvOp op, const Type *first, const Type *second, Words operands)
{
    Name name = intern_format(writer->context, "Pair<%s, %s>", type_spelling(writer->arena, first, LANGUAGE_HLSL),
                              type_spelling(writer->arena, second, LANGUAGE_HLSL));
    const Type *type = map_get(&writer->pairs, name);
    if (!type) {
        Field *fields = NEW_ARRAY(writer->arena, Field, 2);
        fields[0] = (Field){"first", first, false};
        fields[1] = (Field){"second", second, false};
        map_put(&writer->pairs, name, type = type_struct(writer->types, name, fields, 2));
    }
    return op == SpvOpExtInst ? emit_extended(writer, GLSLstd450FrexpStruct, type, operands)
                              : emit(writer, op, type, operands);
}

/* asuint(double, low, high). */
static void split_doubles(SpirvWriter *writer, const Inst *call, TypedId x)
{
    Id halves[2][4];
    for (uint32_t i = 0; i < x.type->count; i++) {
        TypedId words = bitcast(writer, part_of(writer, x, i), vector_of(writer, SCALAR_UINT, 2));
        for (uint32_t half = 0; half < 2; half++)
            halves[half][i] = part_of(writer, words, half).id;
    }
    for (uint32_t half = 0; half < 2; half++)
        set_value(
            writer, call->results.items[half],
            compose(writer, vector_of(writer, SCALAR_UINT, x.type->count), (Words){halves[half], x.type->count, 0}));
}

static TypedId packed(SpirvWriter *writer, const Inst *call, enum GLSLstd450 op, Scalar scalar, uint32_t lanes)
{
    return emit_extended(writer, op, call->callee->result, WORDS(operand_as(writer, call, 0, scalar, lanes).id));
}

static TypedId same_bits(SpirvWriter *writer, TypedId x, const Type *type)
{
    bool fits = width_of(writer, x.type->scalar) * x.type->count == width_of(writer, type->scalar) * type->count;
    return fits ? bitcast(writer, x, type) : (TypedId){0};
}

/* False for a term with no id. */
static bool give(SpirvWriter *writer, const Inst *call, TypedId result)
{
    if (result.id)
        set_value(writer, call->results.items[0], result);
    return result.id;
}

static bool give_pair(SpirvWriter *writer, const Inst *call, TypedId pair, bool is_high_first)
{
    for (uint32_t part = 0; part < 2; part++)
        set_value(writer, call->results.items[part ^ is_high_first], part_of(writer, pair, part));
    return true;
}

static TypedId widely(SpirvWriter *writer, const Inst *call, SpvOp op, TypedId x)
{
    return pair_from(writer, op, x.type, x.type, WORDS(x.id, converted(writer, operand(writer, call, 1), x.type).id));
}

static bool takes_lanes(const Inst *call)
{
    TypeKind kind = call->operands.items[0]->type->kind;
    return kind == TYPE_SCALAR || kind == TYPE_VECTOR;
}

/* The four of a word, each in an int or a uint. */
static TypedId bytes_of(SpirvWriter *writer, const Inst *call, size_t index, bool is_signed)
{
    TypedId word = operand_as(writer, call, index, is_signed ? SCALAR_INT : SCALAR_UINT, 1);
    Id bytes[4];
    for (uint32_t i = 0; i < COUNT_OF(bytes); i++)
        bytes[i] = emit(writer, is_signed ? SpvOpBitFieldSExtract : SpvOpBitFieldUExtract, word.type,
                        WORDS(word.id, uint_id(writer, 8 * i), uint_id(writer, 8)))
                       .id;
    return compose(writer, vector_of(writer, word.type->scalar, 4), (Words){bytes, COUNT_OF(bytes), 0});
}

static TypedId word_of_bytes(SpirvWriter *writer, const Inst *call, bool clamps)
{
    TypedId bytes = operand_as(writer, call, 0, SCALAR_INT, 4);
    int least = call->callee->form->number ? INT8_MIN : 0;
    if (clamps)
        bytes = operate_with(writer, OP_MIN, operate_with(writer, OP_MAX, bytes, least), least + UINT8_MAX);
    TypedId word = part_of(writer, bytes, 0);
    for (uint32_t i = 1; i < 4; i++) {
        TypedId byte = part_of(writer, bytes, i);
        word = emit(writer, SpvOpBitFieldInsert, word.type,
                    WORDS(word.id, byte.id, uint_id(writer, 8 * i), uint_id(writer, 8)));
    }
    return word;
}

static TypedId dot_of_bytes(SpirvWriter *writer, const Inst *call)
{
    const Type *result = call->callee->result;
    bool adds = call->operands.count > 2;
    TypedId sides[2], sum = adds ? operand_as(writer, call, 2, result->scalar, 1) : number_term(writer, result, 0);
    for (size_t i = 0; i < COUNT_OF(sides); i++) {
        bool is_signed = !scalar_is_unsigned((adds ? result : call->operands.items[i]->type)->scalar);
        sides[i] = converted(writer, bytes_of(writer, call, i, is_signed), vector_of(writer, result->scalar, 4));
    }
    TypedId products = operate2(writer, OP_MUL, sides[0], sides[1]);
    for (uint32_t i = 0; i < 4; i++)
        sum = operate2(writer, OP_ADD, sum, part_of(writer, products, i));
    return sum;
}

bool write_bit_call(SpirvWriter *writer, const Inst *call)
{
    if (!takes_lanes(call))
        return false;
    const Type *type = call->callee->result;
    TypedId x = operand(writer, call, 0);
    switch ((BitBuiltIn)call->callee->built_in) {
    case BUILT_IN_NONUNIFORM: return give(writer, call, x);
    case BUILT_IN_COUNT_BITS:
        return give(writer, call, emit(writer, SpvOpBitCount, type, WORDS(as_words(writer, x).id)));
    case BUILT_IN_REVERSE_BITS:
        return give(writer, call, emit(writer, SpvOpBitReverse, type, WORDS(as_words(writer, x).id)));
    case BUILT_IN_LOWEST_BIT:
        return give(writer, call, emit_extended(writer, GLSLstd450FindILsb, type, WORDS(as_words(writer, x).id)));
    case BUILT_IN_HIGHEST_BIT: {
        enum GLSLstd450 op = scalar_is_unsigned(x.type->scalar) ? GLSLstd450FindUMsb : GLSLstd450FindSMsb;
        return give(writer, call, emit_extended(writer, op, type, WORDS(as_words(writer, x).id)));
    }
    case BUILT_IN_EXTRACT_BITS: return give(writer, call, edit_field(writer, call, as_words(writer, x), false));
    case BUILT_IN_INSERT_BITS: return give(writer, call, edit_field(writer, call, as_words(writer, x), true));
    case BUILT_IN_ADD_WITH_CARRY: return give_pair(writer, call, widely(writer, call, SpvOpIAddCarry, x), false);
    case BUILT_IN_SUBTRACT_WITH_BORROW: return give_pair(writer, call, widely(writer, call, SpvOpISubBorrow, x), false);
    case BUILT_IN_WIDE_UNSIGNED_PRODUCT:
        return give_pair(writer, call, widely(writer, call, SpvOpUMulExtended, x), true);
    case BUILT_IN_WIDE_SIGNED_PRODUCT: return give_pair(writer, call, widely(writer, call, SpvOpSMulExtended, x), true);
    case BUILT_IN_COLOR_TO_BYTES:
        x = swizzle(writer, operand_as(writer, call, 0, SCALAR_FLOAT, 4), (Lanes){4, {2, 1, 0, 3}});
        return give(writer, call, operate_with(writer, OP_MUL, x, 255.002));
    case BUILT_IN_REGROUP_BITS: return give(writer, call, same_bits(writer, x, type));
    case BUILT_IN_PACK_BYTES: return give(writer, call, word_of_bytes(writer, call, false));
    case BUILT_IN_CLAMP_TO_BYTES: return give(writer, call, word_of_bytes(writer, call, true));
    case BUILT_IN_UNPACK_BYTES: return give(writer, call, bytes_of(writer, call, 0, call->callee->form->number));
    case BUILT_IN_ADD_DOT_OF_BYTES:
    case BUILT_IN_DOT_OF_BYTES: return give(writer, call, dot_of_bytes(writer, call));
    case BUILT_IN_FREXP:
        x = pair_from(writer, SpvOpExtInst, x.type, vector_of(writer, SCALAR_INT, x.type->count), WORDS(x.id));
        return give_pair(writer, call, x, false);
    }
    return false;
}

/* With no id where it has two results, or cannot be written. */
static TypedId repacked(SpirvWriter *writer, const Inst *call, TypedId x)
{
    switch ((PackingBuiltIn)call->callee->built_in) {
    case BUILT_IN_PACK_HALF:
    case BUILT_IN_UNPACK_HALF:
    case BUILT_IN_JOIN_DOUBLE: return repack_lanes(writer, call);
    case BUILT_IN_PACK_HALF_2X16: return packed(writer, call, GLSLstd450PackHalf2x16, SCALAR_FLOAT, 2);
    case BUILT_IN_UNPACK_HALF_2X16: return packed(writer, call, GLSLstd450UnpackHalf2x16, SCALAR_UINT, 1);
    case BUILT_IN_PACK_UNORM_2X16: return packed(writer, call, GLSLstd450PackUnorm2x16, SCALAR_FLOAT, 2);
    case BUILT_IN_UNPACK_UNORM_2X16: return packed(writer, call, GLSLstd450UnpackUnorm2x16, SCALAR_UINT, 1);
    case BUILT_IN_PACK_SNORM_2X16: return packed(writer, call, GLSLstd450PackSnorm2x16, SCALAR_FLOAT, 2);
    case BUILT_IN_UNPACK_SNORM_2X16: return packed(writer, call, GLSLstd450UnpackSnorm2x16, SCALAR_UINT, 1);
    case BUILT_IN_PACK_UNORM_4X8: return packed(writer, call, GLSLstd450PackUnorm4x8, SCALAR_FLOAT, 4);
    case BUILT_IN_UNPACK_UNORM_4X8: return packed(writer, call, GLSLstd450UnpackUnorm4x8, SCALAR_UINT, 1);
    case BUILT_IN_PACK_SNORM_4X8: return packed(writer, call, GLSLstd450PackSnorm4x8, SCALAR_FLOAT, 4);
    case BUILT_IN_UNPACK_SNORM_4X8: return packed(writer, call, GLSLstd450UnpackSnorm4x8, SCALAR_UINT, 1);
    case BUILT_IN_SAME_BITS: return same_bits(writer, x, call->callee->result);
    case BUILT_IN_SPLIT_DOUBLE: break;
    }
    return (TypedId){0};
}

bool write_packing_call(SpirvWriter *writer, const Inst *call)
{
    if (!takes_lanes(call))
        return false;
    TypedId x = operand(writer, call, 0);
    if (call->callee->built_in != BUILT_IN_SPLIT_DOUBLE)
        return give(writer, call, repacked(writer, call, x));
    split_doubles(writer, call, operand_as(writer, call, 0, SCALAR_DOUBLE, x.type->count));
    return true;
}
