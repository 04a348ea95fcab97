/* What dshade's own uses of group memory are built from. */
#include "ir/formula.h"
#include "kernel/group/group.h"

Value *build_thread_number(Builder *builder, const Kernel *kernel)
{
    const Region *body = builder->region;
    while (body->owner)
        body = body->owner->parent;
    FOR_EACH (i, body->params)
        if (kernel->roles[i] == ROLE_GROUP_INDEX)
            return as_scalar(builder, SCALAR_UINT, body->params.items[i]);
    return build_system_number(builder, BUILT_IN_GROUP_INDEX);
}

Global *declare_group_array(Kernels *kernels, const Kernel *kernel, const char *stem, const Type *element,
                            const Formula *length)
{
    Module *module = kernels->module;
    Global *global = NEW(kernels->arena, Global);
    Name name = unused_name(module, stem);
    *global = (Global){name,
                       name,
                       array_of_formula(module, element, length, format_string(kernels->arena, "%s_length", name)),
                       STORAGE_MEMORY,
                       .generated = true,
                       .span = kernel->entry->span,
                       .memory = NEW(kernels->arena, Memory)};
    global->memory->is_shared = true;
    return global;
}
