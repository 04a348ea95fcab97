/* A composite's tangent has the same parts, less the fields that carry no gradient. */
#include "diff/forward/rules.h"

/* The same path in the Differential. False if it leads into a field that has no place there. */
static bool differential_path(const Builder *builder, const Type *type, const Dual *steps, size_t count, Values *path)
{
    Module *module = builder->module;
    for (size_t i = 0; i < count; i++) {
        Value *step = steps[i].value;
        uint32_t field = type->kind == TYPE_STRUCT ? (uint32_t)step->number.integer : 0;
        if (type->kind == TYPE_STRUCT) {
            int index = type_differential_field(module->types, type, field);
            if (index < 0)
                return false;
            step = constant_int(module, index);
        }
        PUSH(builder_scratch(builder), *path, step);
        type = type_part(type, field);
    }
    return true;
}

Value *composite_tangent(Builder *builder, const Inst *inst, const Dual *x)
{
    Module *module = builder->module;
    const Type *type = inst->results.items[0]->type, *differential = type_differential(module->types, type);
    size_t count = inst->operands.count;
    Values list = {0};
    switch (inst->op) {
    case OP_CONSTRUCT:
        for (uint32_t i = 0; i < count; i++)
            if (type->kind != TYPE_STRUCT || type_differential_field(module->types, type, i) >= 0)
                PUSH(builder_scratch(builder), list, x[i].tangent);
        return build_construct(builder, differential, list);
    case OP_EXTRACT:
        return differential_path(builder, x[0].value->type, x + 1, count - 1, &list)
                   ? build_extract(builder, x[0].tangent, list)
                   : zero(module, differential);
    case OP_INSERT:
        return x[1].tangent && differential_path(builder, type, x + 2, count - 2, &list)
                   ? build_insert(builder, x[0].tangent, list, x[1].tangent)
                   : x[0].tangent;
    case OP_SPLAT: return build_splat(builder, type, x[0].tangent);
    case OP_SWIZZLE: return build_swizzle(builder, x[0].tangent, inst->lanes);
    default: return build_set_lanes(builder, x[0].tangent, inst->lanes, x[1].tangent);
    }
}
