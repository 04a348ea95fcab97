/* SPIR-V's types with their decorations, as shapes. */
#include "back/reflect/state.h"

enum { ADDRESS_BYTES = 8, VEC4_BYTES = 16 };

/* A struct's member says how the matrices in it lie. */
typedef struct MatrixLayout {
    uint32_t stride;
    bool is_row_major;
} MatrixLayout;

static HostShape *new_shape(const Reflector *reflector, HostShapeKind kind)
{
    HostShape *shape = NEW(reflector->arena, HostShape);
    *shape = (HostShape){kind, .length = UNSAID, .length_id = UNSAID};
    return shape;
}

static uint32_t stride_of(const Reflector *reflector, Id id, int64_t member, SpvDecoration kind)
{
    int64_t number = decoration_number(reflector->facts, id, member, kind);
    return number == UNSAID ? 0 : (uint32_t)number;
}

static HostShape *scalar_shape(const Reflector *reflector, const uint32_t *type)
{
    HostShape *shape = new_shape(reflector, HOST_SCALAR);
    SpvOp op = opcode_of(type);
    bool is_number = op == SpvOpTypeFloat || op == SpvOpTypeInt;
    shape->size = shape->scalar_size = is_number ? type[2] / 8 : 4;
    shape->scalar = !is_number ? "bool"
                               : format_string(reflector->arena, "%s%u",
                                               op == SpvOpTypeFloat ? "float"
                                               : type[3]            ? "int"
                                                                    : "uint",
                                               type[2]);
    return shape;
}

HostShape *array_shape(const Reflector *reflector, const uint32_t *type)
{
    HostShape *shape = new_shape(reflector, HOST_ARRAY);
    if (opcode_of(type) == SpvOpTypeRuntimeArray)
        return shape;
    const uint32_t *length = reflector->facts[type[3]].definition;
    shape->is_specialized = opcode_of(length) != SpvOpConstant;
    shape->length = shape->is_specialized ? UNSAID : (int64_t)length[3];
    shape->length_id = decoration_number(reflector->facts, type[3], UNSAID, SpvDecorationSpecId);
    return shape;
}

/* What is a column to SPIR-V is a row to HLSL. */
static void make_matrix(const Reflector *reflector, HostShape *column, uint32_t columns, MatrixLayout layout)
{
    uint32_t counts[] = {(uint32_t)column->length, columns}, strides[2];
    strides[layout.is_row_major] = column->scalar_size;
    strides[!layout.is_row_major] = layout.stride;
    bool swaps = reflector->is_hlsl;
    column->kind = HOST_MATRIX;
    column->rows = counts[swaps];
    column->columns = counts[!swaps];
    column->row_stride = strides[swaps];
    column->column_stride = strides[!swaps];
    column->size = (counts[0] - 1) * strides[0] + (counts[1] - 1) * strides[1] + column->scalar_size;
}

static HostShape *reference_shape(Reflector *reflector, Id referent)
{
    HostShape *shape = new_shape(reflector, HOST_REFERENCE);
    shape->size = shape->scalar_size = ADDRESS_BYTES;
    shape->name = reflector->facts[referent].name;
    shape->referent = referent;
    FOR_EACH (i, reflector->found->referents)
        if (reflector->found->referents.items[i].id == referent)
            return shape;
    PUSH(reflector->arena, reflector->found->referents, (Referent){.id = referent});
    return shape;
}

static HostShape *laid_out(Reflector *reflector, Id id, MatrixLayout matrices);

static HostShape *struct_shape(Reflector *reflector, const uint32_t *type)
{
    const IdFacts *facts = reflector->facts;
    HostShape *shape = new_shape(reflector, HOST_STRUCT);
    Id id = type[1];
    shape->name = facts[id].name;
    for (uint32_t i = 0; i + 2 < length_of_instruction(type); i++) {
        MatrixLayout matrices = {stride_of(reflector, id, i, SpvDecorationMatrixStride),
                                 find_decoration(facts, id, i, SpvDecorationRowMajor)};
        HostMember member = {member_name(facts, id, i), laid_out(reflector, type[2 + i], matrices),
                             stride_of(reflector, id, i, SpvDecorationOffset),
                             decoration_number(facts, id, i, SpvDecorationLocation)};
        PUSH(reflector->arena, shape->members, member);
        if (member.offset + member.shape->size > shape->size)
            shape->size = member.offset + member.shape->size;
    }
    return shape;
}

static HostShape *laid_out(Reflector *reflector, Id id, MatrixLayout matrices)
{
    const uint32_t *type = reflector->facts[id].definition;
    HostShape *shape;
    switch (opcode_of(type)) {
    case SpvOpTypeVector:
        shape = laid_out(reflector, type[2], matrices);
        shape->kind = HOST_VECTOR;
        shape->length = type[3];
        shape->size *= type[3];
        return shape;
    case SpvOpTypeMatrix:
        shape = laid_out(reflector, type[2], matrices);
        make_matrix(reflector, shape, type[3], matrices);
        return shape;
    case SpvOpTypeArray:
    case SpvOpTypeRuntimeArray:
        shape = array_shape(reflector, type);
        shape->element = laid_out(reflector, type[2], matrices);
        shape->stride = stride_of(reflector, id, UNSAID, SpvDecorationArrayStride);
        shape->size = shape->length > 0 ? (uint64_t)(shape->length - 1) * shape->stride + shape->element->size : 0;
        return shape;
    case SpvOpTypeStruct: return struct_shape(reflector, type);
    case SpvOpTypePointer: return reference_shape(reflector, type[3]);
    default: return scalar_shape(reflector, type);
    }
}

HostShape *shape_of(Reflector *reflector, const uint32_t *type)
{
    return laid_out(reflector, type[1], (MatrixLayout){0});
}

static uint32_t vector_alignment(const HostShape *shape, int64_t lanes)
{
    return shape->scalar_size * (uint32_t)(lanes == 3 ? 4 : lanes);
}

/* What Vulkan calls its base alignment, or under std140 its extended one; 0 where a part of it breaks the rules. */
static uint32_t standard_alignment(const HostShape *shape, Packing packing);

static bool straddles(const HostMember *member)
{
    uint64_t size = member->shape->size;
    return member->offset % VEC4_BYTES && member->offset % VEC4_BYTES + size > VEC4_BYTES;
}

static uint32_t struct_alignment(const HostShape *shape, Packing packing, uint32_t alignment)
{
    uint64_t end = 0, padded_end = 0;
    FOR_EACH (i, shape->members) {
        const HostMember *member = &shape->members.items[i];
        uint32_t own = standard_alignment(member->shape, packing);
        bool is_vector = member->shape->kind == HOST_VECTOR;
        if (!own || (is_vector ? straddles(member) : member->offset % own) ||
            (member->offset >= end && member->offset < padded_end))
            return 0;
        end = member->offset + member->shape->size;
        padded_end = is_vector ? end : (end + own - 1) / own * own;
        alignment = own > alignment ? own : alignment;
    }
    return alignment;
}

static uint32_t standard_alignment(const HostShape *shape, Packing packing)
{
    uint32_t least = packing == PACKING_STD140 ? VEC4_BYTES : 1, alignment, stride = shape->stride;
    if (shape->kind == HOST_STRUCT)
        return struct_alignment(shape, packing, least);
    if (shape->kind == HOST_ARRAY) {
        alignment = standard_alignment(shape->element, packing);
    } else if (shape->kind == HOST_MATRIX) {
        bool is_by_rows = shape->row_stride > shape->column_stride;
        alignment = vector_alignment(shape, is_by_rows ? shape->columns : shape->rows);
        stride = is_by_rows ? shape->row_stride : shape->column_stride;
    } else {
        return vector_alignment(shape, shape->kind == HOST_VECTOR ? shape->length : 1);
    }
    alignment = alignment && alignment < least ? least : alignment;
    return alignment && stride % alignment == 0 ? alignment : 0;
}

bool has_standard_layout(const HostShape *shape, Packing packing)
{
    return standard_alignment(shape, packing);
}
