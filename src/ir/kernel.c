#include "ir/kernel.h"

#include <string.h>

Global *memory_named(const Inst *inst)
{
    return inst->global->referent ? inst->global->referent : inst->global;
}

bool type_is_open(const Type *type)
{
    return (type->kind == TYPE_RESOURCE && !type->is_reference) || (type->kind == TYPE_ARRAY && !type->count);
}

bool type_is_by_bytes(const Type *type)
{
    return type->kind == TYPE_RESOURCE && !type->element && strstr(type->name, "ByteAddress");
}

const Type *without_block(const Type *type)
{
    return type->kind == TYPE_STRUCT && type->count == 1 && type_is_open(type->fields[0].type) ? type->fields[0].type
                                                                                               : type;
}

bool type_is_texture(const Type *type)
{
    if (type->kind != TYPE_RESOURCE || type->is_reference)
        return false;
    const char *buffer = strstr(type->name, "Buffer");
    bool is_hlsl_buffer = buffer && buffer < type->name + strcspn(type->name, "<") && *type->name <= 'Z';
    return !is_hlsl_buffer;
}

uint32_t texture_dimensions(const Type *type)
{
    size_t length = type_is_texture(type) ? strcspn(type->name, "<") : 0;
    if (length < 2)
        return 0;
    char digit = type->name[length - 2];
    if (digit >= '1' && digit <= '3' && type->name[length - 1] == 'D')
        return (uint32_t)(digit - '0');
    return !type->element && strstr(type->name, "Buffer") ? 1 : 0;
}

void add_extension(Module *module, const char *name)
{
    Name extension = intern(module->context, name);
    FOR_EACH (i, module->extensions)
        if (module->extensions.items[i] == extension)
            return;
    PUSH(module->arena, module->extensions, extension);
}

void declare_derivative_group(Module *module)
{
    const char *layout = module->quads == QUADS_LINEAR ? "layout(derivative_group_linearNV) in;\n"
                                                       : "layout(derivative_group_quadsNV) in;\n";
    add_extension(module, "GL_NV_compute_shader_derivatives");
    PUSH(module->arena, module->edits, (Edit){EDIT_AFTER, module->size_end, module->size_end, layout, NULL});
}
