/* Variables outside functions. Each is declared when it is first used. */
#include "back/spirv/code.h"
#include "back/spirv/memory.h"
#include "base/diagnostic.h"

SpvStorageClass storage_class(const SpirvWriter *writer, SpvStorageClass storage)
{
    bool is_missing = storage == SpvStorageClassStorageBuffer && writer->out.version < SPIRV_VERSION(1, 3);
    return is_missing ? SpvStorageClassUniform : storage;
}

SpvDecoration access_decoration(unsigned access)
{
    switch (access) {
    case ACCESS_READONLY: return SpvDecorationNonWritable;
    case ACCESS_WRITEONLY: return SpvDecorationNonReadable;
    case ACCESS_COHERENT: return SpvDecorationCoherent;
    case ACCESS_VOLATILE: return SpvDecorationVolatile;
    default: return SpvDecorationRestrict;
    }
}

static Place *keep(SpirvWriter *writer, Map *map, const void *key, Place place)
{
    Place *kept = NEW(writer->arena, Place);
    *kept = place;
    if (map)
        map_put(map, key, kept);
    return kept;
}

static Place block_place(SpirvWriter *writer, Binding *binding, const Type *block, SpvStorageClass storage,
                         unsigned access)
{
    const Stored *stored = stored_block(writer, block, (Rules){binding->packing, binding->order, storage}, access);
    return (Place){block, .storage = storage_class(writer, storage), .stored = stored, .binding = binding};
}

static const Type *struct_around(SpirvWriter *writer, Name name, const char *field_name, const Type *type)
{
    Field *field = NEW(writer->arena, Field);
    *field = (Field){field_name, type, false};
    return type_struct(writer->types, name, field, 1);
}

static Place handle_place(SpirvWriter *writer, Binding *binding, const Type *type)
{
    const Handle *handle = handle_for(writer, type, binding->format);
    Place place = {.storage = SpvStorageClassUniformConstant, .pointee = handle->id, .binding = binding};
    if (!handle->id) {
        const Type *element = type->element ? type->element : vector_of(writer, SCALAR_UINT, 1);
        const Type *block = struct_around(writer, type->name, "elements", type_array(writer->types, element, 0));
        place = block_place(writer, binding, block, SpvStorageClassStorageBuffer,
                            binding->access | (type->writable ? 0 : ACCESS_READONLY));
    }
    place.type = type;
    place.handle = handle;
    return place;
}

Place bound_place(SpirvWriter *writer, Binding *binding, const Type *type)
{
    static const SpvStorageClass classes[] = {[BINDS_UNIFORMS] = SpvStorageClassUniform,
                                              [BINDS_STORAGE] = SpvStorageClassStorageBuffer,
                                              [BINDS_PUSH_CONSTANTS] = SpvStorageClassPushConstant};
    if (type->kind == TYPE_RESOURCE)
        return handle_place(writer, binding, type);
    if (type->kind == TYPE_STRUCT)
        return block_place(writer, binding, type, classes[binding->kind], binding->access);
    if (type->kind != TYPE_ARRAY || type->element->kind == TYPE_ARRAY)
        decline(writer, "the type of '%s'", binding->name);
    const Place *each = keep(writer, NULL, NULL, bound_place(writer, binding, type->element));
    Id element = each->stored ? each->stored->id : each->pointee;
    if (!type->count)
        require(&writer->out, SpvCapabilityRuntimeDescriptorArray);
    Id array = define_once(&writer->out, SECTION_GLOBALS, type->count ? SpvOpTypeArray : SpvOpTypeRuntimeArray, 0,
                           type->count ? WORDS(element, length_id(writer, type)) : WORDS(element));
    return (Place){type, .storage = each->storage, .pointee = array, .each = each, .binding = binding};
}

static bool is_sampler(Place place)
{
    const Handle *handle = place.each ? place.each->handle : place.handle;
    return handle && handle->type->resource.kind == RESOURCE_SAMPLER;
}

static bool are_meant_as_one(const Binding *a, const Binding *b)
{
    return a->numbering == b->numbering &&
           (a->numbering != NUMBERED_BY_REGISTER || a->in_direct3d.bank == b->in_direct3d.bank);
}

/* `t0` and `u0` are two things to Direct3D, and one to Vulkan. A texture and a sampler may be a combined descriptor. */
static void warn_of_clash(SpirvWriter *writer, Place place)
{
    const Binding *binding = place.binding;
    FOR_EACH (i, writer->shader->bindings) {
        const Binding *other = writer->shader->bindings.items[i];
        const Place *used = map_get(&writer->binding_places, other);
        if (!used || other->set != binding->set || other->number != binding->number ||
            are_meant_as_one(other, binding) ||
            (used->storage == place.storage && is_sampler(*used) != is_sampler(place)))
            continue;
        report_warning(writer->context, binding->span, "'%s' and '%s' are both at binding %lld of set %lld",
                       other->name, binding->name, (long long)binding->number, (long long)binding->set);
        report_note(writer->context, NULL,
                    "Vulkan does not tell registers apart by letter; give each its own number, or pass -fvk-t-shift or "
                    "its like");
    }
}

static Place declare_bound(SpirvWriter *writer, Place place, Name name, int64_t number)
{
    const Binding *binding = place.binding;
    place.root = new_global(writer, place.storage, place.stored ? place.stored->id : place.pointee, 0, name);
    if (binding->kind == BINDS_PUSH_CONSTANTS)
        return place;
    decorate(&writer->out, place.root, WORDS(SpvDecorationDescriptorSet, (uint32_t)binding->set));
    decorate(&writer->out, place.root, WORDS(SpvDecorationBinding, (uint32_t)number));
    if (place.handle && place.handle->type->resource.kind == RESOURCE_SUBPASS_INPUT) {
        if (binding->attachment == UNSAID || binding->type->kind == TYPE_ARRAY)
            decline(writer, "the subpass input '%s', which is an array or has no input_attachment_index,", name);
        decorate(&writer->out, place.root, WORDS(SpvDecorationInputAttachmentIndex, (uint32_t)binding->attachment));
    }
    for (unsigned bit = 1; bit <= binding->access && place.storage == SpvStorageClassUniformConstant; bit <<= 1)
        if (binding->access & bit)
            decorate(&writer->out, place.root, WORDS(access_decoration(bit)));
    return place;
}

Place place_of_binding(SpirvWriter *writer, Binding *binding)
{
    const Place *known = map_get(&writer->binding_places, binding);
    if (known)
        return *known;
    const Span *use = writer->span;
    writer->span = binding->span;
    Place place = declare_bound(writer, bound_place(writer, binding, binding->type), binding->name, binding->number);
    writer->span = use;
    warn_of_clash(writer, place);
    return *keep(writer, &writer->binding_places, binding, place);
}

static bool is_taken(const Shader *shader, int64_t set, int64_t number)
{
    FOR_EACH (i, shader->bindings) {
        const Binding *other = shader->bindings.items[i];
        if (other->set == set && (other->number == number || other->counter_number == number))
            return true;
    }
    return false;
}

int64_t counter_number(const Shader *shader, Binding *binding)
{
    for (int64_t number = 0; binding->counter_number == UNSAID; number++)
        if (!is_taken(shader, binding->set, number))
            binding->counter_number = number;
    return binding->counter_number;
}

Place counter_of(SpirvWriter *writer, Place buffer)
{
    Binding *binding = buffer.binding;
    const Place *known = map_get(&writer->binding_places, &binding->counter_number);
    if (known)
        return *known;
    if (buffer.path.count)
        decline(writer, "the counter of a buffer in an array");
    const Type *block = struct_around(writer, "Counter", "counter", vector_of(writer, SCALAR_INT, 1));
    Place place = declare_bound(writer, block_place(writer, binding, block, SpvStorageClassStorageBuffer, 0),
                                format_string(writer->arena, "counter.var.%s", binding->name),
                                counter_number(writer->shader, binding));
    return *keep(writer, &writer->binding_places, &binding->counter_number, step_to(writer, place, 0));
}

static const Value *first_value(const Global *global)
{
    return global->initializer ? global->initializer->body->yields.items[0] : NULL;
}

bool needs_initializing(const SpirvWriter *writer, const Global *global)
{
    const Origin *origin = map_get(&writer->shader->origins, global);
    return origin->kind == ORIGIN_PRIVATE && !global->formula && global->initializer &&
           !is_made_of_constants(first_value(global));
}

static Place private_place(SpirvWriter *writer, const Global *global)
{
    Id first = global->initializer ? constant_id(writer, first_value(global)) : 0;
    if (first && global->storage == STORAGE_READ_ONLY && !is_bulky(global->type))
        return (Place){global->type, .value = first};
    Id id = new_global(writer, SpvStorageClassPrivate, type_id(writer, global->type), first, global->name);
    return (Place){global->type, id, .storage = SpvStorageClassPrivate};
}

static Place specialized_place(SpirvWriter *writer, const Global *global, int64_t id)
{
    const Value *first = global->initializer ? constant_of(first_value(global)) : NULL;
    if (!first || global->type->kind != TYPE_SCALAR)
        decline(writer, "a specialization constant, '%s', that is not one literal number", global->name);
    Place place = {global->type, .value = specialized(writer, global->type, first->number, id)};
    give_name(&writer->out, place.value, global->name);
    return place;
}

static Place new_place(SpirvWriter *writer, const Global *global)
{
    const Origin *origin = map_get(&writer->shader->origins, global);
    if (global->formula)
        return formula_place(writer, global);
    if (!origin)
        return system_place(writer, global->built_in, global->name, global->name);
    if (origin->kind == ORIGIN_PRIVATE)
        return private_place(writer, global);
    if (origin->kind == ORIGIN_SPECIALIZED)
        return specialized_place(writer, global, origin->number);
    if (origin->kind == ORIGIN_GROUP)
        return (Place){global->type,
                       new_global(writer, SpvStorageClassWorkgroup, type_id(writer, global->type), 0, global->name),
                       .storage = SpvStorageClassWorkgroup};
    Place place = place_of_binding(writer, origin->binding);
    return origin->number == UNSAID ? place : step_to(writer, place, (uint32_t)origin->number);
}

Place place_of_global(SpirvWriter *writer, const Global *global)
{
    const Place *known = map_get(&writer->global_places, global);
    return known ? *known : *keep(writer, &writer->global_places, global, new_place(writer, global));
}
