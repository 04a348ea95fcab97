/* The types in buffers, with their offsets and strides. */
#include "back/spirv/code.h"
#include "back/spirv/memory.h"
#include "base/key.h"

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

static void set_part(SpirvWriter *writer, Stored *stored, Rules rules)
{
    stored->parts = NEW(writer->arena, const Stored *);
    stored->parts[0] = stored_as(writer, stored->type->element, rules);
}

static void declare_lanes(SpirvWriter *writer, Stored *stored, Rules rules)
{
    const Type *flat = flattened(writer, stored->type);
    if (stored->type->kind != TYPE_SCALAR)
        set_part(writer, stored, rules);
    if (!is_declared(rules))
        return;
    require_storage(writer, width_of(writer, flat->scalar) / 8, rules.storage);
    stored->id = bare_type_id(writer, type_is_bool(flat) ? vector_of(writer, SCALAR_UINT, flat->count) : flat);
}

/* Or a matrix. */
static void declare_array(SpirvWriter *writer, Stored *stored, Rules rules)
{
    const Type *type = stored->type;
    set_part(writer, stored, rules);
    if (!is_declared(rules))
        return;
    if (is_native_matrix(type)) {
        stored->id = bare_type_id(writer, type);
        return;
    }
    if (type->kind == TYPE_MATRIX && stored->packed->is_transposed)
        decline(writer, "a matrix of integers or bools in a buffer, unless it is row_major,");
    Id element = stored->parts[0]->id;
    stored->id = type->count
                     ? define(&writer->out, SECTION_GLOBALS, SpvOpTypeArray, 0, WORDS(element, length_id(writer, type)))
                     : define(&writer->out, SECTION_GLOBALS, SpvOpTypeRuntimeArray, 0, WORDS(element));
    decorate(&writer->out, stored->id, WORDS(SpvDecorationArrayStride, (uint32_t)stored->packed->stride));
}

static void declare_struct(SpirvWriter *writer, Stored *stored, Rules rules)
{
    const Type *type = stored->type;
    const Placing *placings = map_get(&writer->shader->placings, type);
    stored->parts = NEW_ARRAY(writer->arena, const Stored *, type->count + 1);
    Words members = {0};
    for (uint32_t i = 0; i < type->count; i++) {
        Rules inner = {rules.packing, placings && placings[i].order ? placings[i].order : rules.order, rules.storage};
        stored->parts[i] = stored_as(writer, type->fields[i].type, inner);
        PUSH(writer->arena, members, stored->parts[i]->id);
    }
    if (!is_declared(rules))
        return;
    stored->id = define_struct(writer, type, members);
    for (uint32_t i = 0; i < type->count; i++) {
        const Packed *field = stored->packed->parts[i];
        decorate_member(&writer->out, stored->id, i, WORDS(SpvDecorationOffset, (uint32_t)stored->packed->offsets[i]));
        if (!is_native_matrix(innermost(field->type)))
            continue;
        decorate_member(&writer->out, stored->id, i, WORDS(SpvDecorationMatrixStride, (uint32_t)field->matrix_stride));
        decorate_member(&writer->out, stored->id, i,
                        WORDS(field->is_transposed ? SpvDecorationRowMajor : SpvDecorationColMajor));
    }
}

static Stored *new_stored(SpirvWriter *writer, const Type *type, Rules rules)
{
    if (type->kind == TYPE_VOID || type_contains(type, TYPE_RESOURCE))
        decline(writer, "a resource inside a buffer");
    Stored *stored = NEW(writer->arena, Stored);
    *stored = (Stored){type, .packed = packed_as(&writer->packer, type, rules.packing, rules.order)};
    if (stored->packed->size > INT32_MAX)
        decline(writer, "a type of more than 2 GiB in a buffer");
    TypeKind kind = flattened(writer, type)->kind;
    (kind == TYPE_STRUCT                         ? declare_struct
     : kind == TYPE_ARRAY || kind == TYPE_MATRIX ? declare_array
                                                 : declare_lanes)(writer, stored, rules);
    return stored;
}

const Stored *stored_as(SpirvWriter *writer, const Type *type, Rules rules)
{
    Key key = key_with_number(writer->context, type, rules.packing);
    key = key_with_number(writer->context, key, type_contains(type, TYPE_MATRIX) ? rules.order : ORDER_INHERITED);
    key = key_with_number(writer->context, key, rules.storage);
    if (!map_get(&writer->stored, key))
        map_put(&writer->stored, key, new_stored(writer, type, rules));
    return map_get(&writer->stored, key);
}

const Stored *stored_block(SpirvWriter *writer, const Type *type, Rules rules, unsigned access)
{
    const Stored *stored = new_stored(writer, type, rules);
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
