/* A store to a normalized format clamps, so no gradient comes back for a value beyond its range. */
#include <math.h>

#include "kernel/access/access.h"

void clamp_to_formats(Kernels *kernels, Function *function)
{
    FOR_NESTED (inst, function->body) {
        const Global *global = written_global(kernels->arena, inst);
        if (!global || !global->memory->highest || !type_is_float(LAST(inst->operands)->type))
            continue;
        Builder builder = builder_at(kernels->module, inst->parent, inst);
        Value *value = LAST(inst->operands);
        const Type *scalar = scalar_type(kernels, value->type->scalar);
        Value *lowest = constant(kernels->module, scalar, global->memory->lowest);
        LAST(inst->operands) =
            isinf(global->memory->highest)
                ? build3(&builder, OP_SELECT, build2(&builder, OP_LESS, value, lowest), lowest, value)
                : build3(&builder, OP_CLAMP, value, lowest, constant(kernels->module, scalar, global->memory->highest));
    }
}
