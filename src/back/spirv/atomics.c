/* Atomic operations on buffers, group memory and images. All are relaxed, as both languages have them. */
#include "back/spirv/code.h"
#include "back/spirv/memory.h"

typedef struct AtomicOpcodes {
    SpvOp of_signed, of_unsigned, of_floats;
} AtomicOpcodes;

static AtomicOpcodes opcodes_of(BuiltIn atomic)
{
    switch ((AtomicBuiltIn)atomic) {
    case BUILT_IN_ATOMIC_ADD: return (AtomicOpcodes){SpvOpAtomicIAdd, SpvOpAtomicIAdd, SpvOpAtomicFAddEXT};
    case BUILT_IN_ATOMIC_MIN: return (AtomicOpcodes){SpvOpAtomicSMin, SpvOpAtomicUMin, SpvOpAtomicFMinEXT};
    case BUILT_IN_ATOMIC_MAX: return (AtomicOpcodes){SpvOpAtomicSMax, SpvOpAtomicUMax, SpvOpAtomicFMaxEXT};
    case BUILT_IN_ATOMIC_AND: return (AtomicOpcodes){SpvOpAtomicAnd, SpvOpAtomicAnd, SpvOpNop};
    case BUILT_IN_ATOMIC_OR: return (AtomicOpcodes){SpvOpAtomicOr, SpvOpAtomicOr, SpvOpNop};
    case BUILT_IN_ATOMIC_XOR: return (AtomicOpcodes){SpvOpAtomicXor, SpvOpAtomicXor, SpvOpNop};
    case BUILT_IN_ATOMIC_EXCHANGE:
        return (AtomicOpcodes){SpvOpAtomicExchange, SpvOpAtomicExchange, SpvOpAtomicExchange};
    case BUILT_IN_ATOMIC_COMPARE_EXCHANGE:
        return (AtomicOpcodes){SpvOpAtomicCompareExchange, SpvOpAtomicCompareExchange, SpvOpNop};
    }
    return (AtomicOpcodes){0};
}

static SpvOp operation_for(SpirvWriter *writer, BuiltIn atomic, const Type *type)
{
    AtomicOpcodes opcodes = opcodes_of(atomic);
    SpvOp op = type_is_float(type)                ? opcodes.of_floats
               : scalar_is_unsigned(type->scalar) ? opcodes.of_unsigned
                                                  : opcodes.of_signed;
    if (op == SpvOpNop || type->kind != TYPE_SCALAR || type_is_bool(type))
        decline(writer, "this atomic operation on a '%s'",
                type_spelling(writer->arena, type, writer->shader->dialect.language));
    return op;
}

static void require_atomics(SpirvWriter *writer, SpvOp op, Scalar scalar)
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

static Id texel_pointer(SpirvWriter *writer, Place texel)
{
    Id type = pointer_type(writer, SpvStorageClassImage, type_id(writer, texel.type));
    Id image = pointer_to(writer, texel);
    return with_uniformity(writer, texel,
                           define(&writer->out, SECTION_CODE, SpvOpImageTexelPointer, type,
                                  WORDS(image, texel.texel.id, uint_id(writer, 0))));
}

TypedId update_atomically(SpirvWriter *writer, BuiltIn atomic, Place place, Inputs x)
{
    /* A word of a byte-address buffer is signed where the value is. */
    bool is_word = place.handle && type_is_by_bytes(place.handle->type);
    SpvOp op = operation_for(writer, atomic, is_word && x.at[0].type->scalar == SCALAR_INT ? x.at[0].type : place.type);
    if (place.storage == SpvStorageClassPrivate)
        decline(writer, "an atomic operation on a thread's own variable");
    require_atomics(writer, op, place.type->scalar);
    Id pointer = place.texel.id ? texel_pointer(writer, place) : pointer_to(writer, place);
    Id scope = uint_id(writer, place.storage == SpvStorageClassWorkgroup ? SpvScopeWorkgroup : SpvScopeDevice);
    Id relaxed = uint_id(writer, SpvMemorySemanticsMaskNone), first = converted(writer, x.at[0], place.type).id;
    if (op != SpvOpAtomicCompareExchange)
        return emit(writer, op, place.type, WORDS(pointer, scope, relaxed, first));
    Id second = converted(writer, x.at[1], place.type).id;
    return emit(writer, op, place.type, WORDS(pointer, scope, relaxed, relaxed, second, first));
}

bool write_atomic_call(SpirvWriter *writer, const Inst *call)
{
    BuiltIn atomic = call->callee->built_in;
    Letter target = (Letter)*call->callee->form->letters;
    Place place = place_of(writer, call->operands.items[0]);
    size_t first = 1;
    if (target == LETTER_IMAGE) {
        if (!place.handle || !place.handle->image_id || !place.handle->type->writable)
            return false;
        place.texel = operand(writer, call, first++);
        place.type = place.handle->texel->element;
    } else if (target == LETTER_BYTES) {
        TypedId address = operand_as(writer, call, first++, SCALAR_UINT, 1);
        place = step_into(writer, place, operate_with(writer, OP_DIV, address, sizeof(uint32_t)));
    }
    Inputs x = one_input(operand(writer, call, first));
    if (atomic == BUILT_IN_ATOMIC_COMPARE_EXCHANGE)
        x.at[1] = operand(writer, call, first + 1);
    /* To DXC, a literal that is not negative makes a word unsigned. */
    const Value *known = constant_of(call->operands.items[first]);
    if (target == LETTER_BYTES && known && known->type->scalar == SCALAR_INT && known->number.integer >= 0)
        x.at[0] = operand_as(writer, call, first, SCALAR_UINT, 1);
    TypedId old = update_atomically(writer, atomic, place, x);
    if (call->results.count)
        set_value(writer, call->results.items[0], old);
    return true;
}
