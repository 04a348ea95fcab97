/* The methods of buffers. A byte-address buffer is an array of words, and a value lies in it with scalar packing. */
#include "back/spirv/code.h"
#include "back/spirv/memory.h"

enum { WORD_BYTES = 4 };

/* Where a value lies in a byte-address buffer. */
typedef struct Bytes {
    Place buffer;
    TypedId address;
    uint32_t offset;
} Bytes;

static TypedId address_of(SpirvWriter *writer, Bytes bytes)
{
    return bytes.offset ? operate_with(writer, OP_ADD, bytes.address, bytes.offset) : bytes.address;
}

static Place word_at(SpirvWriter *writer, Bytes bytes)
{
    return step_into(writer, bytes.buffer, operate_with(writer, OP_DIV, address_of(writer, bytes), WORD_BYTES));
}

static Bytes moved(Bytes bytes, uint32_t by)
{
    bytes.offset += by;
    return bytes;
}

/* Of 16 bits in their word. */
static TypedId shift_of(SpirvWriter *writer, Bytes bytes)
{
    return operate_with(writer, OP_MUL, operate_with(writer, OP_BIT_AND, address_of(writer, bytes), 2), 8);
}

static TypedId load_scalar(SpirvWriter *writer, Bytes bytes, const Type *type)
{
    TypedId word = read_place(writer, word_at(writer, bytes));
    uint32_t width = width_of(writer, type->scalar);
    if (type_is_bool(type))
        return converted(writer, word, type);
    if (width == 64) {
        Id high = read_place(writer, word_at(writer, moved(bytes, WORD_BYTES))).id;
        word = compose(writer, vector_of(writer, SCALAR_UINT, 2), WORDS(word.id, high));
    } else if (width == 16) {
        word = operate2(writer, OP_SHIFT_RIGHT, word, shift_of(writer, bytes));
        word = converted(writer, word, vector_of(writer, SCALAR_UINT16, 1));
    }
    return bitcast(writer, word, type);
}

/* Another thread may own the other half of a word. */
static void store_half_word(SpirvWriter *writer, Bytes bytes, TypedId term)
{
    const Type *type = vector_of(writer, SCALAR_UINT, 1);
    Place word = word_at(writer, bytes);
    TypedId shift = shift_of(writer, bytes),
            mask = operate2(writer, OP_SHIFT_LEFT, number_term(writer, type, 0xFFFF), shift);
    TypedId bits = converted(writer, bitcast(writer, term, vector_of(writer, SCALAR_UINT16, 1)), type);
    update_atomically(writer, BUILT_IN_ATOMIC_AND, word, one_input(operate(writer, OP_BIT_NOT, type, one_input(mask))));
    update_atomically(writer, BUILT_IN_ATOMIC_OR, word, one_input(operate2(writer, OP_SHIFT_LEFT, bits, shift)));
}

static void store_scalar(SpirvWriter *writer, Bytes bytes, TypedId term)
{
    uint32_t words = width_of(writer, term.type->scalar) / 32;
    if (!words) {
        store_half_word(writer, bytes, term);
        return;
    }
    term = (type_is_bool(term.type) ? converted : bitcast)(writer, term, vector_of(writer, SCALAR_UINT, words));
    for (uint32_t i = 0; i < words; i++) {
        TypedId word = part_of(writer, term, i);
        write_place(writer, word_at(writer, moved(bytes, i * WORD_BYTES)), word);
    }
}

/* The parts of a transposed matrix are its columns. */
static const Stored *part_at(SpirvWriter *writer, const Stored *stored, uint32_t index, Bytes *bytes)
{
    const Type *type = stored->type;
    const Packed *packed = stored->packed;
    bool is_turned = type->kind == TYPE_MATRIX && packed->is_transposed;
    bytes->offset += (uint32_t)(packed->offsets ? packed->offsets[index]
                                                : index * (is_turned ? packed->matrix_stride : packed->stride));
    if (!is_turned)
        return stored_part(stored, index);
    return stored_as(writer, vector_of(writer, type->scalar, type->count),
                     (Rules){PACKING_SCALAR, ORDER_ROWS, SpvStorageClassFunction});
}

static const Type *as_it_lies(SpirvWriter *writer, const Stored *stored)
{
    const Type *type = stored->type;
    bool turned = type->kind == TYPE_MATRIX && stored->packed->is_transposed;
    return turned ? type_matrix(writer->types, type->scalar, type->element->count, type->count) : type;
}

static TypedId load_bytes(SpirvWriter *writer, Bytes bytes, const Stored *stored)
{
    const Type *type = as_it_lies(writer, stored);
    if (type->kind == TYPE_SCALAR)
        return load_scalar(writer, bytes, type);
    Words parts = {0};
    for (uint32_t i = 0; i < type->count; i++) {
        Bytes at = bytes;
        const Stored *part = part_at(writer, stored, i, &at);
        PUSH(writer->arena, parts, load_bytes(writer, at, part).id);
    }
    TypedId whole = compose(writer, type, parts);
    return type->kind == TYPE_MATRIX && stored->packed->is_transposed
               ? operate(writer, OP_TRANSPOSE, stored->type, one_input(whole))
               : whole;
}

static void store_bytes(SpirvWriter *writer, Bytes bytes, const Stored *stored, TypedId term)
{
    const Type *type = as_it_lies(writer, stored);
    if (type->kind == TYPE_SCALAR) {
        store_scalar(writer, bytes, term);
        return;
    }
    if (type->kind == TYPE_MATRIX && stored->packed->is_transposed)
        term = operate(writer, OP_TRANSPOSE, type, one_input(term));
    for (uint32_t i = 0; i < type->count; i++) {
        Bytes at = bytes;
        const Stored *part = part_at(writer, stored, i, &at);
        store_bytes(writer, at, part, part_of(writer, term, i));
    }
}

static void move_bytes(SpirvWriter *writer, const Inst *call, Place buffer)
{
    Bytes bytes = {buffer, operand_as(writer, call, 1, SCALAR_UINT, 1), 0};
    /* In DXC, no pragma, mark or option reaches a matrix that is moved by itself. A struct's fields have their own. */
    Rules rules = {PACKING_SCALAR, ORDER_COLUMNS, SpvStorageClassFunction};
    if (call->results.count) {
        set_value(writer, call->results.items[0],
                  load_bytes(writer, bytes, stored_as(writer, call->callee->result, rules)));
        return;
    }
    TypedId term = operand(writer, call, 2);
    store_bytes(writer, bytes, stored_as(writer, term.type, rules), term);
}

static TypedId length_of(SpirvWriter *writer, Place block)
{
    return emit(writer, SpvOpArrayLength, vector_of(writer, SCALAR_UINT, 1),
                WORDS(pointer_to(writer, block), block.stored->type->count - 1));
}

static void write_dimensions(SpirvWriter *writer, const Inst *call, Place buffer)
{
    TypedId count = length_of(writer, buffer);
    uint32_t stride = (uint32_t)stored_part(buffer.stored, 0)->packed->stride;
    set_value(writer, call->results.items[0],
              type_is_by_bytes(buffer.handle->type) ? operate_with(writer, OP_MUL, count, stride) : count);
    if (call->results.count > 1)
        set_value(writer, call->results.items[1], number_term(writer, count.type, stride));
}

/* The index of the element that is added or taken. */
static TypedId count(SpirvWriter *writer, Place buffer, int by)
{
    Place counter = counter_of(writer, buffer);
    TypedId old =
        update_atomically(writer, BUILT_IN_ATOMIC_ADD, counter, one_input(number_term(writer, counter.type, by)));
    return by < 0 ? operate_with(writer, OP_ADD, old, by) : old;
}

/* GLSL's `.length()`, of the last field of a block. */
static void write_length(SpirvWriter *writer, const Inst *call, Place array)
{
    if (!array.stored || !array.path.count)
        decline(writer, "the length of this array");
    Place block = place_of_binding(writer, array.binding);
    if (block.each)
        block = step_into(writer, block, (TypedId){array.path.items[0], NULL});
    block.is_nonuniform = array.is_nonuniform;
    set_value(writer, call->results.items[0], length_of(writer, block));
}

/* With no `stored` where it is no buffer. */
static Place object_of(SpirvWriter *writer, const Inst *call)
{
    return call->callee->is_method ? place_of(writer, call->operands.items[0]) : (Place){0};
}

bool write_resource_call(SpirvWriter *writer, const Inst *call)
{
    Place buffer = object_of(writer, call);
    const Value *result = call->results.count ? call->results.items[0] : NULL;
    BuiltIn built_in = call->callee->built_in;
    switch ((ResourceBuiltIn)built_in) {
    case BUILT_IN_DIMENSIONS:
        if (!buffer.stored || !result)
            return measure_image(writer, call);
        write_dimensions(writer, call, buffer);
        return true;
    case BUILT_IN_TEXTURE_SIZE:
    case BUILT_IN_LEVEL_COUNT:
    case BUILT_IN_SAMPLE_COUNT: return measure_image(writer, call);
    case BUILT_IN_BUFFER_LENGTH: write_length(writer, call, buffer); return true;
    case BUILT_IN_LOAD_BYTES:
    case BUILT_IN_STORE_BYTES:
        if (!buffer.stored || call->results.count > 1)
            return false;
        move_bytes(writer, call, buffer);
        return true;
    case BUILT_IN_APPEND:
        if (buffer.stored) {
            TypedId term = converted(writer, operand(writer, call, 1), buffer.type->element);
            write_place(writer, step_into(writer, buffer, count(writer, buffer, 1)), term);
        }
        return buffer.stored;
    case BUILT_IN_CONSUME:
        if (buffer.stored)
            set_value(writer, result, read_place(writer, step_into(writer, buffer, count(writer, buffer, -1))));
        return buffer.stored;
    case BUILT_IN_INCREMENT_COUNTER:
    case BUILT_IN_DECREMENT_COUNTER:
        if (buffer.stored)
            set_value(writer, result, count(writer, buffer, built_in == BUILT_IN_INCREMENT_COUNTER ? 1 : -1));
        return buffer.stored;
    case BUILT_IN_COMBINE: return call->operands.count == 2; /* it is written where it is used */
    case BUILT_IN_READ_COUNTER:
    case BUILT_IN_CONVERT_ADDRESS:
    case BUILT_IN_OLD_SAMPLE:
    case BUILT_IN_IS_DIRECT3D: break;
    }
    return false;
}
