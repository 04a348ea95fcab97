/* Atomic operations on buffers, group memory and images. All are relaxed, as both languages have them. */
#include <string.h>

#include "back/spirv/writer.h"

static const struct {
    const char *names;
    SpvOp of_signed, of_unsigned, of_floats;
} operations[] = {
    {"Add", SpvOpAtomicIAdd, SpvOpAtomicIAdd, SpvOpAtomicFAddEXT},
    {"Min", SpvOpAtomicSMin, SpvOpAtomicUMin, SpvOpAtomicFMinEXT},
    {"Max", SpvOpAtomicSMax, SpvOpAtomicUMax, SpvOpAtomicFMaxEXT},
    {"And", SpvOpAtomicAnd, SpvOpAtomicAnd, SpvOpNop},
    {"Or", SpvOpAtomicOr, SpvOpAtomicOr, SpvOpNop},
    {"Xor", SpvOpAtomicXor, SpvOpAtomicXor, SpvOpNop},
    {"Exchange", SpvOpAtomicExchange, SpvOpAtomicExchange, SpvOpAtomicExchange},
    {"CompareExchange CompareStore CompSwap", SpvOpAtomicCompareExchange, SpvOpAtomicCompareExchange, SpvOpNop},
};

static SpvOp operation_for(Writer *writer, const char *what, const Type *type)
{
    for (size_t i = 0; i < COUNT_OF(operations); i++) {
        SpvOp op = type_is_float(type)                ? operations[i].of_floats
                   : scalar_is_unsigned(type->scalar) ? operations[i].of_unsigned
                                                      : operations[i].of_signed;
        if (is_listed(what, operations[i].names) && op != SpvOpNop && type->kind == TYPE_SCALAR && !type_is_bool(type))
            return op;
    }
    decline(writer, "an atomic %s of '%s'", what, type_spelling(writer->arena, type, writer->shader->dialect.language));
}

static void require_atomics(Writer *writer, SpvOp op, Scalar scalar)
{
    static const SpvCapability adds[] = {SpvCapabilityAtomicFloat16AddEXT, SpvCapabilityAtomicFloat32AddEXT,
                                         SpvCapabilityAtomicFloat64AddEXT};
    static const SpvCapability bounds[] = {SpvCapabilityAtomicFloat16MinMaxEXT, SpvCapabilityAtomicFloat32MinMaxEXT,
                                           SpvCapabilityAtomicFloat64MinMaxEXT};
    uint32_t width = width_of(writer, scalar);
    if (op == SpvOpAtomicFAddEXT || op == SpvOpAtomicFMinEXT || op == SpvOpAtomicFMaxEXT)
        require(&writer->out, (op == SpvOpAtomicFAddEXT ? adds : bounds)[width / 32]);
    else if (width == 64)
        require(&writer->out, SpvCapabilityInt64Atomics);
}

static Id texel_pointer(Writer *writer, Place texel)
{
    Id type = pointer_type(writer, SpvStorageClassImage, type_id(writer, texel.type));
    Id image = pointer_to(writer, texel);
    return with_uniformity(writer, texel,
                           define(&writer->out, SECTION_CODE, SpvOpImageTexelPointer, type,
                                  WORDS(image, texel.texel.id, uint_id(writer, 0))));
}

Term update_atomically(Writer *writer, const char *what, Place place, Inputs x)
{
    /* A word of a byte-address buffer is signed where the value is. */
    bool is_word = place.handle && type_is_by_bytes(place.handle->type);
    SpvOp op = operation_for(writer, what, is_word && x.at[0].type->scalar == SCALAR_INT ? x.at[0].type : place.type);
    if (place.storage == SpvStorageClassPrivate)
        decline(writer, "an atomic operation on a thread's own variable");
    require_atomics(writer, op, place.type->scalar);
    Id pointer = place.texel.id ? texel_pointer(writer, place) : pointer_to(writer, place);
    Id scope = uint_id(writer, place.storage == SpvStorageClassWorkgroup ? SpvScopeWorkgroup : SpvScopeDevice);
    Id relaxed = uint_id(writer, SpvMemorySemanticsMaskNone), first = converted(writer, x.at[0], place.type).id;
    if (op != SpvOpAtomicCompareExchange)
        return emit(writer, op, place.type, WORDS(pointer, scope, relaxed, first));
    if (!x.at[1].id)
        decline(writer, "an atomic %s with no value to store", what);
    Id second = converted(writer, x.at[1], place.type).id;
    return emit(writer, op, place.type, WORDS(pointer, scope, relaxed, relaxed, second, first));
}

static const char *after(const char *name, const char *prefix)
{
    return strncmp(name, prefix, strlen(prefix)) ? NULL : name + strlen(prefix);
}

bool write_atomic_call(Writer *writer, const Inst *call)
{
    const char *name = call->callee->name, *of_image = after(name, "imageAtomic");
    const char *what = of_image ? of_image : after(name, writer->hlsl ? "Interlocked" : "atomic");
    if (!what)
        return false;
    Place place = place_of(writer, call->operands.items[0]);
    size_t first = 1;
    if (of_image ? !place.handle || !place.handle->type->writable
                 : call->callee->is_method && (!place.handle || !type_is_by_bytes(place.handle->type)))
        return false;
    if (of_image) {
        place.texel = operand(writer, call, first++);
        place.type = place.handle->texel->element;
    } else if (call->callee->is_method) {
        Term address = operand_as(writer, call, first++, SCALAR_UINT, 1);
        place = step_into(writer, place, operate_with(writer, OP_DIV, address, sizeof(uint32_t)));
    }
    Inputs x = one_input(operand(writer, call, first));
    if (first + 1 < call->operands.count)
        x.at[1] = operand(writer, call, first + 1);
    /* To DXC, a literal that is not negative makes a word unsigned. */
    const Value *known = constant_of(call->operands.items[first]);
    if (call->callee->is_method && known && known->type->scalar == SCALAR_INT && known->number.integer >= 0)
        x.at[0] = operand_as(writer, call, first, SCALAR_UINT, 1);
    Term old = update_atomically(writer, what, place, x);
    if (call->results.count)
        set_value(writer, call->results.items[0], old);
    return true;
}
