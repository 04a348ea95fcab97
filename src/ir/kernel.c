#include "ir/kernel.h"

const Param *group_parameter(const Kernel *kernel)
{
    FOR_EACH (i, kernel->entry->params)
        if ((kernel->roles[i] == ROLE_GROUP || kernel->roles[i] == ROLE_DISPATCH_THREAD) &&
            kernel->entry->params.items[i].type->count == COUNT_OF(kernel->size))
            return &kernel->entry->params.items[i];
    return NULL;
}

Global *memory_named(const Inst *inst)
{
    return inst->global->referent ? inst->global->referent : inst->global;
}

bool type_is_open(const Type *type)
{
    return (type->kind == TYPE_RESOURCE && !type->is_reference) || (type->kind == TYPE_ARRAY && !type->count);
}

const Type *without_block(const Type *type)
{
    return type->kind == TYPE_STRUCT && type->count == 1 && type_is_open(type->fields[0].type) ? type->fields[0].type
                                                                                               : type;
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

Access access_of(Arena *arena, Value *place)
{
    if (defined_by(place, OP_GLOBAL))
        return (Access){place->inst->global, {0}};
    if (defined_by(place, OP_LOAD) && place->type->kind == TYPE_RESOURCE)
        return place->type->is_reference ? (Access){.global = referent_of(place)}
                                         : access_of(arena, place->inst->operands.items[0]);
    if (!defined_by(place, OP_ELEMENT))
        return (Access){0};
    Access access = access_of(arena, place->inst->operands.items[0]);
    PUSH(arena, access.path, place->inst->operands.items[1]);
    return access;
}

bool is_external(const Inst *inst)
{
    return inst->op == OP_CALL && inst->callee->is_built_in && !inst->callee->body;
}

bool shares_binding(const Global *a, const Global *b)
{
    const Memory *left = a->memory, *right = b->memory;
    return a->site.first != b->site.first && left->binding >= 0 && left->binding == right->binding &&
           left->set == right->set && left->bank == right->bank;
}

bool is_in_no_diff_field(Access access)
{
    const Type *type = access.global->type;
    FOR_EACH (i, access.path) {
        uint32_t field = type->kind == TYPE_STRUCT ? (uint32_t)access.path.items[i]->number.integer : 0;
        if (type->kind == TYPE_STRUCT && type->fields[field].no_diff)
            return true;
        type = type_part(type, field);
    }
    return false;
}
