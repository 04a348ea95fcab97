/* GLSL's extensions for 8 and 16 bits in storage allow no variable of such a type, and no arithmetic on it. So this
 * notes the narrow scalars for which generated code needs more. */
#include "back/text/emitter.h"

static unsigned scalars_in(const Type *type)
{
    unsigned scalars = 0;
    type = innermost(type);
    for (uint32_t i = 0; type->kind == TYPE_STRUCT && i < type->count; i++)
        scalars |= scalars_in(type->fields[i].type);
    return type_is_numeric(type) ? 1U << type->scalar : scalars;
}

void note_variable_type(Emitter *emitter, const Type *type)
{
    emitter->computed_scalars |= scalars_in(type);
}

void note_arithmetic(Emitter *emitter, const Function *function)
{
    FOR_NESTED (inst, function->body) {
        Op op = inst->op;
        bool only_moves = op == OP_GLOBAL || op == OP_ELEMENT || op == OP_LOAD || op == OP_CONVERT ||
                          op == OP_EXTRACT || op == OP_SWIZZLE;
        for (size_t i = 0; i < inst->results.count && !only_moves; i++)
            note_variable_type(emitter, inst->results.items[i]->type);
    }
}

const char *arithmetic_extension(const Emitter *emitter, Scalar scalar)
{
    if (emitter->is_hlsl || !(emitter->computed_scalars >> scalar & 1))
        return NULL;
    switch (scalar) {
    case SCALAR_HALF: return ARITHMETIC_TYPES "_float16";
    case SCALAR_INT16:
    case SCALAR_UINT16: return ARITHMETIC_TYPES "_int16";
    case SCALAR_INT8:
    case SCALAR_UINT8: return ARITHMETIC_TYPES "_int8";
    default: return NULL;
    }
}
