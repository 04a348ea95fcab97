#include "ir/packing.h"

#include "base/key.h"

enum { VEC4_BYTES = 16, ADDRESS_BYTES = 8 };

typedef struct Manner {
    Packer *packer;
    Packing packing;
    MatrixOrder order;
} Manner;

Scalar stored_scalar(Scalar scalar, bool has_16_bit_types)
{
    switch (scalar) {
    case SCALAR_HALF:
    case SCALAR_MIN16FLOAT: return has_16_bit_types ? SCALAR_HALF : SCALAR_FLOAT;
    case SCALAR_MIN16INT: return has_16_bit_types ? SCALAR_INT16 : SCALAR_INT;
    case SCALAR_MIN16UINT: return has_16_bit_types ? SCALAR_UINT16 : SCALAR_UINT;
    default: return scalar;
    }
}

static uint64_t larger(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

static uint64_t round_up(uint64_t bytes, uint64_t alignment)
{
    return (bytes + alignment - 1) / alignment * alignment;
}

static uint64_t aggregate_alignment(uint64_t alignment, Manner manner)
{
    return manner.packing == PACKING_STD140 ? larger(alignment, VEC4_BYTES) : alignment;
}

static const Packed *part_as(Manner manner, const Type *type)
{
    return packed_as(manner.packer, type, manner.packing, manner.order);
}

static void set_part(Manner manner, Packed *packed, const Packed *part, uint64_t stride)
{
    packed->parts = NEW(manner.packer->types->context->arena, const Packed *);
    packed->parts[0] = part;
    packed->stride = stride;
}

/* Of a scalar, a vector, or a matrix of one row or one column; 0 for all else. */
static uint64_t lanes_of(const Type *type)
{
    if (type->kind == TYPE_MATRIX && type->count > 1 && type->element->count > 1)
        return 0;
    return type_is_numeric(type) ? type_scalar_count(type) : 0;
}

static void pack_lanes(Manner manner, Packed *packed)
{
    const Type *type = packed->type;
    uint64_t bytes = scalar_bytes(stored_scalar(type->scalar, manner.packer->has_16_bit_types)), lanes = lanes_of(type);
    packed->size = bytes * lanes;
    packed->alignment = manner.packing == PACKING_SCALAR ? bytes : bytes * (lanes == 3 ? 4 : lanes);
    if (type->kind != TYPE_SCALAR)
        set_part(manner, packed, part_as(manner, type->element), bytes);
}

static void pack_array(Manner manner, Packed *packed)
{
    const Type *type = packed->type;
    const Packed *element =
        part_as(manner, type->element ? type->element : type_scalar(manner.packer->types, SCALAR_UINT));
    packed->alignment = aggregate_alignment(element->alignment, manner);
    set_part(manner, packed, element, round_up(element->size, packed->alignment));
    packed->size = packed->stride * type->count;
    if (manner.packing == PACKING_SCALAR && packed->size)
        packed->size -= packed->stride - element->size;
    packed->matrix_stride = element->matrix_stride;
    packed->is_transposed = element->is_transposed;
    packed->has_unknown_order = element->has_unknown_order;
}

static void pack_matrix(Manner manner, Packed *packed)
{
    const Type *type = packed->type;
    packed->is_transposed = manner.order == ORDER_COLUMNS;
    packed->has_unknown_order = manner.order == ORDER_OF_COMPILER;
    const Packed *row = part_as(manner, type->element);
    const Packed *line =
        packed->is_transposed ? part_as(manner, type_vector(manner.packer->types, type->scalar, type->count)) : row;
    packed->alignment = aggregate_alignment(line->alignment, manner);
    packed->matrix_stride = round_up(line->size, packed->alignment);
    packed->size = (packed->is_transposed ? type->element->count : type->count) * packed->matrix_stride;
    set_part(manner, packed, row, packed->matrix_stride);
    if (!packed->is_transposed)
        return;
    Packed *spread = NEW(manner.packer->types->context->arena, Packed);
    *spread = *row;
    spread->stride = packed->matrix_stride;
    set_part(manner, packed, spread, row->stride);
}

static uint64_t next_offset(Manner manner, const Packed *field, uint64_t end)
{
    uint64_t lanes = lanes_of(field->type), bytes = lanes > 1 ? field->size / lanes : 0;
    if (!manner.packer->is_hlsl || !bytes || manner.packing == PACKING_SCALAR)
        return round_up(end, field->alignment);
    uint64_t offset = round_up(end, bytes <= 4 ? bytes : field->alignment);
    bool straddles = field->size <= VEC4_BYTES ? offset / VEC4_BYTES != (offset + field->size - 1) / VEC4_BYTES
                                               : offset % VEC4_BYTES;
    return straddles ? round_up(offset, VEC4_BYTES) : offset;
}

static void pack_struct(Manner manner, Packed *packed)
{
    Arena *arena = manner.packer->types->context->arena;
    const Type *type = packed->type;
    const Placing *placings = map_get(manner.packer->placings, type);
    packed->parts = NEW_ARRAY(arena, const Packed *, type->count + 1);
    packed->offsets = NEW_ARRAY(arena, uint64_t, type->count + 1);
    packed->alignment = type->count ? aggregate_alignment(1, manner) : 1;
    uint64_t end = 0;
    for (uint32_t i = 0; i < type->count; i++) {
        Placing placing = placings ? placings[i] : (Placing){UNSAID, UNSAID, ORDER_INHERITED, false};
        const Packed *field = packed->parts[i] = packed_as(manner.packer, type->fields[i].type, manner.packing,
                                                           placing.order ? placing.order : manner.order);
        if (placing.follows_base)
            end = round_up(end, packed->alignment);
        uint64_t offset = placing.offset == UNSAID ? next_offset(manner, field, end) : (uint64_t)placing.offset;
        packed->offsets[i] = placing.alignment > 0 ? round_up(offset, (uint64_t)placing.alignment) : offset;
        end = packed->offsets[i] + field->size;
        packed->size = larger(packed->size, end);
        packed->has_unknown_order |= field->has_unknown_order;
        packed->alignment = larger(packed->alignment, field->alignment);
    }
    if (manner.packer->is_hlsl || manner.packing != PACKING_SCALAR)
        packed->size = round_up(packed->size, packed->alignment);
}

const Packed *packed_as(Packer *packer, const Type *type, Packing packing, MatrixOrder order)
{
    Context *context = packer->types->context;
    Key key = key_with_number(context, key_with_number(context, type, packing), order);
    Packed *packed = map_get(&packer->known, key);
    if (packed)
        return packed;
    packed = NEW(context->arena, Packed);
    packed->type = type;
    Manner manner = {packer, packing, order};
    if (lanes_of(type))
        pack_lanes(manner, packed);
    else if (type->kind == TYPE_MATRIX)
        pack_matrix(manner, packed);
    else if (type->kind == TYPE_STRUCT)
        pack_struct(manner, packed);
    else if (type->is_reference)
        packed->size = packed->alignment = ADDRESS_BYTES;
    else
        pack_array(manner, packed);
    map_put(&packer->known, key, packed);
    return packed;
}

const Packed *packed_part(const Packed *whole, uint32_t index)
{
    return whole->parts[whole->offsets ? index : 0];
}

bool lie_alike(const Packed *a, const Packed *b)
{
    for (uint32_t i = 0; a->offsets && i < a->type->count; i++)
        if (a->offsets[i] != b->offsets[i] || !lie_alike(a->parts[i], b->parts[i]))
            return false;
    return a->offsets || !a->parts || (a->stride == b->stride && lie_alike(a->parts[0], b->parts[0]));
}
