/* Built-ins that count, pack and reinterpret bits. */
#include "back/spirv/writer.h"

/* clang-format off */
static const struct {
    const char *name;
    enum GLSLstd450 op;
    Scalar scalar; /* of its argument */
    uint32_t lanes;
} packings[] = {
    {"packUnorm2x16", GLSLstd450PackUnorm2x16, SCALAR_FLOAT, 2}, {"packSnorm2x16", GLSLstd450PackSnorm2x16, SCALAR_FLOAT, 2},
    {"packUnorm4x8", GLSLstd450PackUnorm4x8, SCALAR_FLOAT, 4}, {"packSnorm4x8", GLSLstd450PackSnorm4x8, SCALAR_FLOAT, 4},
    {"packHalf2x16", GLSLstd450PackHalf2x16, SCALAR_FLOAT, 2}, {"unpackHalf2x16", GLSLstd450UnpackHalf2x16, SCALAR_UINT, 1},
    {"unpackUnorm2x16", GLSLstd450UnpackUnorm2x16, SCALAR_UINT, 1},
    {"unpackSnorm2x16", GLSLstd450UnpackSnorm2x16, SCALAR_UINT, 1},
    {"unpackUnorm4x8", GLSLstd450UnpackUnorm4x8, SCALAR_UINT, 1},
    {"unpackSnorm4x8", GLSLstd450UnpackSnorm4x8, SCALAR_UINT, 1},
};
/* clang-format on */

static Term lane_of(Writer *writer, const Inst *call, size_t index, Scalar scalar, uint32_t lane)
{
    return part_of(writer, operand_as(writer, call, index, scalar, call->results.items[0]->type->count), lane);
}

/* One lane of f32tof16, f16tof32 or asdouble. */
static Term repack(Writer *writer, const Inst *call, uint32_t lane)
{
    const Type *type = vector_of(writer, call->callee->result->scalar, 1), *floats = vector_of(writer, SCALAR_FLOAT, 2);
    Term first = lane_of(writer, call, 0, type_is_float(type) ? SCALAR_UINT : SCALAR_FLOAT, lane);
    if (type->scalar == SCALAR_FLOAT)
        return part_of(writer, emit_extended(writer, GLSLstd450UnpackHalf2x16, floats, WORDS(first.id)), 0);
    Term second =
        type_is_float(type) ? lane_of(writer, call, 1, SCALAR_UINT, lane) : number_term(writer, first.type, 0);
    Term pair = compose(writer, vector_of(writer, first.type->scalar, 2), WORDS(first.id, second.id));
    return type_is_float(type) ? bitcast(writer, pair, type)
                               : emit_extended(writer, GLSLstd450PackHalf2x16, type, WORDS(pair.id));
}

static Term repack_lanes(Writer *writer, const Inst *call)
{
    const Type *type = call->callee->result;
    Id lanes[4];
    for (uint32_t i = 0; i < type->count; i++)
        lanes[i] = repack(writer, call, i).id;
    return compose(writer, type, (Words){lanes, type->count, 0});
}

/* Vulkan counts the bits of 32-bit integers only. */
static Term as_words(Writer *writer, Term term)
{
    if (width_of(writer, term.type->scalar) != 32 || type_is_float(term.type))
        decline(writer, "counting or moving the bits of anything but 32-bit integers");
    return type_is_bool(term.type) ? converted(writer, term, type_with_scalar(writer->types, term.type, SCALAR_UINT))
                                   : term;
}

static Term edit_field(Writer *writer, const Inst *call, Term value, bool inserts)
{
    Words operands = joined(writer->arena, WORDS(value.id), NO_WORDS);
    if (inserts)
        PUSH(writer->arena, operands, converted(writer, operand(writer, call, 1), value.type).id);
    for (size_t i = 1; i <= 2; i++)
        PUSH(writer->arena, operands, operand_as(writer, call, inserts + i, SCALAR_INT, 1).id);
    SpvOp extract = scalar_is_unsigned(value.type->scalar) ? SpvOpBitFieldUExtract : SpvOpBitFieldSExtract;
    return emit(writer, inserts ? SpvOpBitFieldInsert : extract, value.type, operands);
}

static Term one_result(Writer *writer, const Inst *call, Term x)
{
    const char *name = call->callee->name;
    const Type *type = call->callee->result;
    if (is_listed(name, "NonUniformResourceIndex nonuniformEXT"))
        return x;
    if (is_listed(name, "countbits bitCount"))
        return emit(writer, SpvOpBitCount, type, WORDS(as_words(writer, x).id));
    if (is_listed(name, "reversebits bitfieldReverse"))
        return emit(writer, SpvOpBitReverse, type, WORDS(as_words(writer, x).id));
    if (is_listed(name, "firstbitlow findLSB"))
        return emit_extended(writer, GLSLstd450FindILsb, type, WORDS(as_words(writer, x).id));
    if (is_listed(name, "firstbithigh findMSB"))
        return emit_extended(writer, scalar_is_unsigned(x.type->scalar) ? GLSLstd450FindUMsb : GLSLstd450FindSMsb, type,
                             WORDS(as_words(writer, x).id));
    if (is_listed(name, "bitfieldInsert bitfieldExtract"))
        return edit_field(writer, call, as_words(writer, x), is_listed(name, "bitfieldInsert"));
    if (is_listed(name, "D3DCOLORtoUBYTE4"))
        return operate_with(writer, OP_MUL,
                            swizzle(writer, operand_as(writer, call, 0, SCALAR_FLOAT, 4), (Lanes){4, {2, 1, 0, 3}}),
                            255.002);
    if (is_listed(name, "f32tof16 f16tof32 asdouble"))
        return repack_lanes(writer, call);
    for (size_t i = 0; i < COUNT_OF(packings); i++)
        if (is_listed(name, packings[i].name))
            return emit_extended(writer, packings[i].op, type,
                                 WORDS(operand_as(writer, call, 0, packings[i].scalar, packings[i].lanes).id));
    bool fits = type_is_numeric(x.type) &&
                width_of(writer, x.type->scalar) * x.type->count == width_of(writer, type->scalar) * type->count;
    return call->callee->reinterprets && fits ? bitcast(writer, x, type) : (Term){0};
}

static Term pair_from(Writer *writer, SpvOp op, const Type *first, const Type *second, Words operands)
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
static void split_doubles(Writer *writer, const Inst *call, Term x)
{
    Id halves[2][4];
    for (uint32_t i = 0; i < x.type->count; i++) {
        Term words = bitcast(writer, part_of(writer, x, i), vector_of(writer, SCALAR_UINT, 2));
        for (uint32_t half = 0; half < 2; half++)
            halves[half][i] = part_of(writer, words, half).id;
    }
    for (uint32_t half = 0; half < 2; half++)
        set_value(
            writer, call->results.items[half],
            compose(writer, vector_of(writer, SCALAR_UINT, x.type->count), (Words){halves[half], x.type->count, 0}));
}

static bool write_two_results(Writer *writer, const Inst *call, Term x)
{
    static const struct {
        const char *name;
        SpvOp op;
        bool is_high_first;
    } rows[] = {{"uaddCarry", SpvOpIAddCarry, false},
                {"usubBorrow", SpvOpISubBorrow, false},
                {"umulExtended", SpvOpUMulExtended, true},
                {"imulExtended", SpvOpSMulExtended, true},
                {"frexp", SpvOpExtInst, false}};
    if (is_listed(call->callee->name, "asuint")) {
        split_doubles(writer, call, operand_as(writer, call, 0, SCALAR_DOUBLE, x.type->count));
        return true;
    }
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        if (!is_listed(call->callee->name, rows[i].name))
            continue;
        Term pair =
            rows[i].op == SpvOpExtInst
                ? pair_from(writer, rows[i].op, x.type, vector_of(writer, SCALAR_INT, x.type->count), WORDS(x.id))
                : pair_from(writer, rows[i].op, x.type, x.type,
                            WORDS(x.id, converted(writer, operand(writer, call, 1), x.type).id));
        for (uint32_t part = 0; part < 2; part++)
            set_value(writer, call->results.items[part ^ rows[i].is_high_first], part_of(writer, pair, part));
        return true;
    }
    return false;
}

bool write_bits_call(Writer *writer, const Inst *call)
{
    TypeKind kind = call->operands.count ? call->operands.items[0]->type->kind : TYPE_VOID;
    if (!call->results.count || (kind != TYPE_SCALAR && kind != TYPE_VECTOR))
        return false;
    Term x = operand(writer, call, 0);
    if (call->results.count == 2)
        return write_two_results(writer, call, x);
    Term result = one_result(writer, call, x);
    if (result.id)
        set_value(writer, call->results.items[0], result);
    return result.id;
}
