#include "ir/kernel.h"

#include "ir/built_in_call.h"
#include "ir/signature.h"

bool is_backward_kernel(const Kernel *kernel)
{
    return kernel && kernel->replacement->primal && kind_is_backward(kernel->replacement->kind);
}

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

const Type *type_as_declared(const Twin *twin)
{
    return twin->view ? twin->view : bound_type(twin->global);
}

const Type *bound_type(const Global *global)
{
    const Type *type = global->type;
    for (uint32_t i = 0; global->memory && i < global->memory->rank; i++)
        type = type->element;
    return type;
}

static const Type *with_depth(Types *types, const Type *type, uint32_t depth, const Type *one)
{
    return depth ? type_with_element(types, type, with_depth(types, type->element, depth - 1, one)) : one;
}

const Type *with_bound_type(Types *types, const Global *global, const Type *one)
{
    return with_depth(types, global->type, global->memory ? global->memory->rank : 0, one);
}

bool holds_descriptors(const Value *place)
{
    uint32_t depth = 0;
    for (; defined_by(place, OP_ELEMENT); depth++)
        place = place->inst->operands.items[0];
    const Memory *memory = defined_by(place, OP_GLOBAL) ? place->inst->global->memory : NULL;
    return memory && depth < memory->rank;
}

bool is_nonuniform(const Module *module, const Inst *inst)
{
    if (!module->has_nonuniform_indices)
        return false;
    if (inst->op == OP_ELEMENT)
        return holds_descriptors(inst->operands.items[0]) && value_region(inst->operands.items[1]);
    for (size_t i = 0; built_in_of(inst) == BUILT_IN_COMBINE && i < inst->operands.count; i++) {
        const Inst *load = defined_by(inst->operands.items[i], OP_LOAD);
        const Inst *choice = load ? defined_by(load->operands.items[0], OP_ELEMENT) : NULL;
        if (choice && is_nonuniform(module, choice))
            return true;
    }
    return false;
}

void add_extension(Module *module, const char *name)
{
    Name extension = intern(module->context, name);
    FOR_EACH (i, module->extensions)
        if (module->extensions.items[i] == extension)
            return;
    PUSH(module->arena, module->extensions, extension);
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

bool has_twin_behind(const Global *global)
{
    for (size_t i = 0; global && global->memory && i < global->memory->aliased.count; i++)
        if (global->memory->aliased.items[i]->memory->twin)
            return true;
    return false;
}

/* Bindless tables declare one array under several such types, but each descriptor in it has only one. */
static bool are_unlike_textures(const Type *a, const Type *b)
{
    const ResourceType *one = &a->resource, *other = &b->resource;
    return type_is_texture(a) && type_is_texture(b) &&
           (one->dimension != other->dimension || one->is_arrayed != other->is_arrayed ||
            one->is_multisampled != other->is_multisampled || type_is_float(one->texel) != type_is_float(other->texel));
}

bool shares_binding(const Global *a, const Global *b)
{
    if (a->memory->rank && b->memory->rank && are_unlike_textures(bound_type(a), bound_type(b)))
        return false;
    const Binding *left = a->memory->binding, *right = b->memory->binding;
    if (!left || !right || left == right || left->kind == BINDS_PUSH_CONSTANTS || right->kind == BINDS_PUSH_CONSTANTS)
        return false;
    Register one = left->in_direct3d, other = right->in_direct3d;
    if (one.number != UNSAID && one.bank == other.bank && one.number == other.number && one.space == other.space)
        return true;
    /* OpenGL keeps its banks apart, but HLSL's buffers are all of one kind to Vulkan. */
    bool are_alike = one.bank == other.bank || (type_is_buffer(a->type) && type_is_buffer(b->type));
    return are_alike && left->numbering == NUMBERED_BY_BINDING && right->numbering == NUMBERED_BY_BINDING &&
           left->set == right->set && left->number == right->number;
}

/* Whether it is in the field at the end of that path of names, or holds it. */
static bool meets_field(Access access, Names path)
{
    const Type *type = access.global->type;
    for (size_t i = 0, depth = 0; i < access.path.count && depth < path.count; i++) {
        uint32_t field = type->kind == TYPE_STRUCT ? (uint32_t)access.path.items[i]->number.integer : 0;
        if (type->kind == TYPE_STRUCT && type->fields[field].name != path.items[depth++])
            return false;
        type = type_part(type, field);
    }
    return true;
}

bool is_in_no_diff_field(Access access)
{
    const Memory *memory = access.global->memory;
    bool is_chosen = !memory || !memory->chosen.count;
    for (size_t i = 0; !is_chosen && i < memory->chosen.count; i++)
        is_chosen = meets_field(access, memory->chosen.items[i]);
    if (!is_chosen)
        return true;
    const Type *type = access.global->type;
    for (size_t i = 0; i < access.path.count && !type_is_texture(type) && !type_is_by_bytes(type); i++) {
        uint32_t field = type->kind == TYPE_STRUCT ? (uint32_t)access.path.items[i]->number.integer : 0;
        if (type->kind == TYPE_STRUCT && type->fields[field].no_diff)
            return true;
        type = type_part(type, field);
    }
    return false;
}
