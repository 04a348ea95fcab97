/* Offsets and strides in buffers. GLSL has std140, std430 and scalar. HLSL has the first two as DXC relaxes them: a
 * vector in a struct needs only its scalar's alignment, unless it would then straddle 16 bytes. */
#include "back/spirv/code.h"
#include "back/spirv/memory.h"
#include "base/key.h"

enum { VEC4_BYTES = 16 };

static uint32_t larger(uint32_t a, uint32_t b)
{
    return a > b ? a : b;
}

static uint32_t round_up(uint32_t bytes, uint32_t alignment)
{
    return (bytes + alignment - 1) / alignment * alignment;
}

static uint32_t aggregate_alignment(uint32_t alignment, Rules rules)
{
    return rules.packing == PACKING_STD140 ? larger(alignment, VEC4_BYTES) : alignment;
}

static uint32_t checked_size(SpirvWriter *writer, uint64_t bytes)
{
    if (bytes > INT32_MAX)
        decline(writer, "a type of more than 2 GiB in a buffer");
    return (uint32_t)bytes;
}

static bool is_declared(Rules rules)
{
    return rules.storage != SpvStorageClassFunction;
}

static void require_storage(SpirvWriter *writer, uint32_t bytes, SpvStorageClass storage)
{
    static const SpvCapability capabilities[][3] = {
        {SpvCapabilityStorageBuffer8BitAccess, SpvCapabilityUniformAndStorageBuffer8BitAccess,
         SpvCapabilityStoragePushConstant8},
        {SpvCapabilityStorageBuffer16BitAccess, SpvCapabilityUniformAndStorageBuffer16BitAccess,
         SpvCapabilityStoragePushConstant16}};
    bool is_uniform = storage == SpvStorageClassUniform || (bytes == 1 && writer->out.version < SPIRV_VERSION(1, 3));
    if (bytes > 2)
        return;
    writer->stored_widths |= 8 * bytes;
    require(&writer->out, capabilities[bytes - 1][storage == SpvStorageClassPushConstant ? 2 : is_uniform]);
}

static void set_part(SpirvWriter *writer, Stored *stored, const Stored *part, uint32_t stride)
{
    stored->parts = NEW(writer->arena, const Stored *);
    stored->parts[0] = part;
    stored->stride = stride;
}

static void pack_lanes(SpirvWriter *writer, Stored *stored, Rules rules)
{
    const Type *flat = flattened(writer, stored->type);
    uint32_t bytes = width_of(writer, flat->scalar) / 8, lanes = flat->count;
    stored->size = bytes * lanes;
    stored->alignment = rules.packing == PACKING_SCALAR ? bytes : bytes * (lanes == 3 ? 4 : lanes);
    if (stored->type->kind != TYPE_SCALAR)
        set_part(writer, stored, stored_as(writer, stored->type->element, rules), bytes);
    if (!is_declared(rules))
        return;
    require_storage(writer, bytes, rules.storage);
    stored->id = bare_type_id(writer, type_is_bool(flat) ? vector_of(writer, SCALAR_UINT, lanes) : flat);
}

static Id strided_array(SpirvWriter *writer, Id element, const Type *array, uint32_t stride)
{
    Id id = array->count
                ? define(&writer->out, SECTION_GLOBALS, SpvOpTypeArray, 0, WORDS(element, length_id(writer, array)))
                : define(&writer->out, SECTION_GLOBALS, SpvOpTypeRuntimeArray, 0, WORDS(element));
    decorate(&writer->out, id, WORDS(SpvDecorationArrayStride, stride));
    return id;
}

static void pack_array(SpirvWriter *writer, Stored *stored, Rules rules)
{
    const Stored *element = stored_as(writer, stored->type->element, rules);
    stored->alignment = aggregate_alignment(element->alignment, rules);
    set_part(writer, stored, element, round_up(element->size, stored->alignment));
    stored->size = checked_size(writer, (uint64_t)stored->stride * stored->type->count);
    if (rules.packing == PACKING_SCALAR && stored->size)
        stored->size -= stored->stride - element->size;
    stored->matrix_stride = element->matrix_stride;
    stored->is_transposed = element->is_transposed;
    if (is_declared(rules))
        stored->id = strided_array(writer, element->id, stored->type, stored->stride);
}

static void pack_matrix(SpirvWriter *writer, Stored *stored, Rules rules)
{
    const Type *type = stored->type;
    stored->is_transposed = rules.order == ORDER_COLUMNS;
    if (!is_native_matrix(type) && is_declared(rules)) {
        if (stored->is_transposed)
            decline(writer, "a matrix of integers or bools in a buffer, unless it is row_major,");
        pack_array(writer, stored, rules);
        return;
    }
    uint32_t lines = stored->is_transposed ? type->element->count : type->count;
    const Type *line = stored->is_transposed ? vector_of(writer, type->scalar, type->count) : type->element;
    const Stored *packed = stored_as(writer, line, rules);
    stored->alignment = aggregate_alignment(packed->alignment, rules);
    stored->matrix_stride = round_up(packed->size, stored->alignment);
    stored->size = lines * stored->matrix_stride;
    set_part(writer, stored, stored_as(writer, type->element, rules), stored->matrix_stride);
    if (is_declared(rules))
        stored->id = bare_type_id(writer, type);
}

static uint32_t next_offset(SpirvWriter *writer, const Stored *field, uint32_t end, Rules rules)
{
    const Type *flat = flattened(writer, field->type);
    uint32_t bytes = flat->kind == TYPE_VECTOR ? field->size / flat->count : 0;
    if (!writer->hlsl || !bytes || rules.packing == PACKING_SCALAR)
        return round_up(end, field->alignment);
    uint32_t offset = round_up(end, bytes <= 4 ? bytes : field->alignment);
    bool straddles = field->size <= VEC4_BYTES ? offset / VEC4_BYTES != (offset + field->size - 1) / VEC4_BYTES
                                               : offset % VEC4_BYTES;
    return straddles ? round_up(offset, VEC4_BYTES) : offset;
}

static void declare_struct(SpirvWriter *writer, Stored *stored)
{
    Words members = {0};
    for (uint32_t i = 0; i < stored->type->count; i++)
        PUSH(writer->arena, members, stored->parts[i]->id);
    stored->id = define_struct(writer, stored->type, members);
    for (uint32_t i = 0; i < stored->type->count; i++) {
        const Stored *field = stored->parts[i];
        decorate_member(&writer->out, stored->id, i, WORDS(SpvDecorationOffset, stored->offsets[i]));
        if (!field->matrix_stride)
            continue;
        decorate_member(&writer->out, stored->id, i, WORDS(SpvDecorationMatrixStride, field->matrix_stride));
        decorate_member(&writer->out, stored->id, i,
                        WORDS(field->is_transposed ? SpvDecorationRowMajor : SpvDecorationColMajor));
    }
}

static void pack_struct(SpirvWriter *writer, Stored *stored, Rules rules)
{
    const Type *type = stored->type;
    const Placing *placings = map_get(&writer->shader->placings, type);
    stored->parts = NEW_ARRAY(writer->arena, const Stored *, type->count + 1);
    stored->offsets = NEW_ARRAY(writer->arena, uint32_t, type->count + 1);
    stored->alignment = type->count ? aggregate_alignment(1, rules) : 1;
    uint32_t end = 0;
    for (uint32_t i = 0; i < type->count; i++) {
        Placing placing = placings ? placings[i] : (Placing){UNSAID, UNSAID, ORDER_INHERITED, false};
        Rules inner = {rules.packing, placing.order ? placing.order : rules.order, rules.storage};
        const Stored *field = stored->parts[i] = stored_as(writer, type->fields[i].type, inner);
        if (placing.follows_base)
            end = round_up(end, stored->alignment);
        uint32_t offset =
            placing.offset == UNSAID ? next_offset(writer, field, end, rules) : checked_size(writer, placing.offset);
        stored->offsets[i] = placing.alignment > 0 ? round_up(offset, checked_size(writer, placing.alignment)) : offset;
        end = checked_size(writer, (uint64_t)stored->offsets[i] + field->size);
        stored->size = larger(stored->size, end);
        stored->alignment = larger(stored->alignment, field->alignment);
    }
    if (writer->hlsl || rules.packing != PACKING_SCALAR)
        stored->size = round_up(stored->size, stored->alignment);
    if (is_declared(rules))
        declare_struct(writer, stored);
}

const Stored *stored_as(SpirvWriter *writer, const Type *type, Rules rules)
{
    Key key = key_with_number(writer->context, type, rules.packing);
    key = key_with_number(writer->context, key, type_contains(type, TYPE_MATRIX) ? rules.order : ORDER_INHERITED);
    key = key_with_number(writer->context, key, rules.storage);
    Stored *stored = map_get(&writer->stored, key);
    if (stored)
        return stored;
    stored = NEW(writer->arena, Stored);
    stored->type = type;
    switch (flattened(writer, type)->kind) {
    case TYPE_SCALAR:
    case TYPE_VECTOR: pack_lanes(writer, stored, rules); break;
    case TYPE_MATRIX: pack_matrix(writer, stored, rules); break;
    case TYPE_ARRAY: pack_array(writer, stored, rules); break;
    case TYPE_STRUCT: pack_struct(writer, stored, rules); break;
    default: decline(writer, "a resource inside a buffer");
    }
    map_put(&writer->stored, key, stored);
    return stored;
}

const Stored *stored_block(SpirvWriter *writer, const Type *type, Rules rules, unsigned access)
{
    Stored *stored = NEW(writer->arena, Stored);
    stored->type = type;
    pack_struct(writer, stored, rules);
    bool is_storage = rules.storage == SpvStorageClassStorageBuffer;
    bool is_old = is_storage && storage_class(writer, rules.storage) != rules.storage;
    decorate(&writer->out, stored->id, WORDS(is_old ? SpvDecorationBufferBlock : SpvDecorationBlock));
    for (uint32_t i = 0; i < type->count && is_storage; i++)
        for (unsigned bit = 1; bit <= access; bit <<= 1)
            if (access & bit)
                decorate_member(&writer->out, stored->id, i, WORDS(access_decoration(bit)));
    return stored;
}

const Stored *stored_part(const Stored *stored, uint32_t index)
{
    return stored->parts[stored->type->kind == TYPE_STRUCT ? index : 0];
}
