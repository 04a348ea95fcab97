/* The module's variables, constants and group size. */
#include <string.h>

#include "back/reflect/state.h"

static DescriptorKind image_kind(const uint32_t *image, bool has_sampler)
{
    bool is_storage = image[IMAGE_SAMPLED_AT] == STORAGE_IMAGE;
    if (image[IMAGE_DIM_AT] == SpvDimSubpassData)
        return DESCRIPTOR_INPUT_ATTACHMENT;
    if (image[IMAGE_DIM_AT] == SpvDimBuffer)
        return is_storage ? DESCRIPTOR_STORAGE_TEXELS : DESCRIPTOR_UNIFORM_TEXELS;
    return is_storage ? DESCRIPTOR_STORAGE_IMAGE : has_sampler ? DESCRIPTOR_COMBINED : DESCRIPTOR_SAMPLED_IMAGE;
}

static void read_handle(Reflector *reflector, Descriptor *descriptor, Id variable, const uint32_t *type)
{
    const IdFacts *facts = reflector->facts;
    bool has_sampler = opcode_of(type) == SpvOpTypeSampledImage;
    if (has_sampler || opcode_of(type) == SpvOpTypeImage) {
        descriptor->image = has_sampler ? facts[type[2]].definition : type;
        descriptor->kind = image_kind(descriptor->image, has_sampler);
        descriptor->shape = shape_of(reflector, facts[descriptor->image[IMAGE_TEXEL_AT]].definition);
    } else {
        descriptor->kind = opcode_of(type) == SpvOpTypeSampler ? DESCRIPTOR_SAMPLER : DESCRIPTOR_ACCELERATION_STRUCTURE;
    }
    descriptor->is_read_only =
        (descriptor->kind != DESCRIPTOR_STORAGE_IMAGE && descriptor->kind != DESCRIPTOR_STORAGE_TEXELS) ||
        find_decoration(facts, variable, UNSAID, SpvDecorationNonWritable);
}

static bool has_only_read_only_members(const IdFacts *facts, const uint32_t *block)
{
    for (uint32_t i = 0; i + 2 < length_of_instruction(block); i++)
        if (!find_decoration(facts, block[1], i, SpvDecorationNonWritable))
            return false;
    return true;
}

static void read_block(Reflector *reflector, Descriptor *descriptor, SpvStorageClass storage, const uint32_t *block)
{
    const IdFacts *facts = reflector->facts;
    bool is_storage =
        storage == SpvStorageClassStorageBuffer || find_decoration(facts, block[1], UNSAID, SpvDecorationBufferBlock);
    descriptor->kind = storage == SpvStorageClassPushConstant ? DESCRIPTOR_PUSH_CONSTANTS
                       : is_storage                           ? DESCRIPTOR_STORAGE_BUFFER
                                                              : DESCRIPTOR_UNIFORM_BUFFER;
    descriptor->shape = shape_of(reflector, block);
    descriptor->is_read_only = !is_storage || has_only_read_only_members(facts, block);
    /* The variable of such a block has no name from glslang, and the block's own from dshade. */
    const char *name = descriptor->shape->name;
    descriptor->has_no_instance = !strcmp(descriptor->name, is_from_glslang(reflector->module) ? "" : name);
    if (descriptor->has_no_instance)
        descriptor->name = strcmp(name, "$Global") ? name : "$Globals";
}

/* A counter is `counter.var.x` to DXC and dshade, and `x@count` to glslang. */
static void name_counter(Arena *arena, Descriptor *descriptor)
{
    static const char prefix[] = "counter.var.";
    const char *name = descriptor->name, *suffix = strstr(name, "@count");
    if (suffix)
        descriptor->name = name = format_string(arena, "%s%.*s", prefix, (int)(suffix - name), name);
    if (!strncmp(name, prefix, strlen(prefix)))
        descriptor->counted = name + strlen(prefix);
}

static Descriptor read_descriptor(Reflector *reflector, const uint32_t *variable, Usage use)
{
    const IdFacts *facts = reflector->facts;
    Id id = variable[2];
    const uint32_t *whole = pointee_of(facts, id), *type = innermost_type(facts, whole);
    Descriptor descriptor = {.name = facts[id].name,
                             .set = decoration_number(facts, id, UNSAID, SpvDecorationDescriptorSet),
                             .binding = decoration_number(facts, id, UNSAID, SpvDecorationBinding),
                             .attachment = decoration_number(facts, id, UNSAID, SpvDecorationInputAttachmentIndex),
                             .array = is_array_type(whole) ? array_shape(reflector, whole) : NULL,
                             .use = use};
    if (opcode_of(type) == SpvOpTypeStruct)
        read_block(reflector, &descriptor, variable[3], type);
    else
        read_handle(reflector, &descriptor, id, type);
    name_counter(reflector->arena, &descriptor);
    return descriptor;
}

/* `member` is UNSAID for a variable. */
static Port read_port(const IdFacts *facts, Id id, int64_t member, const char *name, const HostShape *shape)
{
    static const SpvDecoration interpolations[] = {SpvDecorationFlat, SpvDecorationNoPerspective, SpvDecorationCentroid,
                                                   SpvDecorationSample};
    Port port = {name,
                 shape,
                 decoration_number(facts, id, member, SpvDecorationBuiltIn),
                 decoration_number(facts, id, member, SpvDecorationLocation),
                 decoration_number(facts, id, member, SpvDecorationComponent),
                 decoration_number(facts, id, member, SpvDecorationIndex),
                 0};
    for (size_t i = 0; i < COUNT_OF(interpolations); i++)
        port.interpolation |= (unsigned)(find_decoration(facts, id, member, interpolations[i]) != NULL) << i;
    return port;
}

/* Of a block of built-ins, such as gl_PerVertex, only those that are used. A block with no instance gives its name. */
static void add_ports(Reflector *reflector, Ports *ports, Id id, Usage use)
{
    const IdFacts *facts = reflector->facts;
    const uint32_t *whole = pointee_of(facts, id), *block = innermost_type(facts, whole);
    if (!use.members || !find_decoration(facts, block[1], 0, SpvDecorationBuiltIn)) {
        const char *name = *facts[id].name ? facts[id].name : facts[block[1]].name;
        PUSH(reflector->arena, *ports, read_port(facts, id, UNSAID, name, shape_of(reflector, whole)));
        return;
    }
    const HostShape *shape = shape_of(reflector, block);
    FOR_EACH (i, shape->members)
        if (use.members[i])
            PUSH(reflector->arena, *ports,
                 read_port(facts, block[1], (int64_t)i, shape->members.items[i].name, shape->members.items[i].shape));
}

/* The constants of a group's size have no names. */
static void add_constant(Reflector *reflector, const uint32_t *at)
{
    const IdFacts *facts = reflector->facts;
    int64_t id = decoration_number(facts, at[2], UNSAID, SpvDecorationSpecId);
    if (id == UNSAID || !*facts[at[2]].name)
        return;
    uint64_t bits = opcode_of(at) == SpvOpSpecConstantTrue;
    for (uint32_t i = 3; i < length_of_instruction(at); i++)
        bits |= (uint64_t)at[i] << 32 * (i - 3);
    SpecializationConstant constant = {facts[at[2]].name, (uint32_t)id, shape_of(reflector, facts[at[1]].definition),
                                       bits};
    PUSH(reflector->arena, reflector->found->constants, constant);
}

static void read_group_size(Reflector *reflector, const uint32_t *sizes, bool are_ids)
{
    const IdFacts *facts = reflector->facts;
    Reflection *found = reflector->found;
    found->has_groups = true;
    for (int axis = 0; axis < 3; axis++) {
        found->group_size[axis] = are_ids ? facts[sizes[axis]].definition[3] : sizes[axis];
        found->group_size_ids[axis] =
            are_ids ? decoration_number(facts, sizes[axis], UNSAID, SpvDecorationSpecId) : UNSAID;
    }
}

static void read_instruction(Reflector *reflector, const uint32_t *at, const Usage *uses)
{
    Reflection *found = reflector->found;
    switch (opcode_of(at)) {
    case SpvOpExecutionMode:
    case SpvOpExecutionModeId:
        if (at[2] == SpvExecutionModeLocalSize || at[2] == SpvExecutionModeLocalSizeId)
            read_group_size(reflector, at + 3, at[2] == SpvExecutionModeLocalSizeId);
        break;
    case SpvOpSpecConstantComposite: /* this comes later in the module, and overrides the mode */
        if (decoration_number(reflector->facts, at[2], UNSAID, SpvDecorationBuiltIn) == SpvBuiltInWorkgroupSize)
            read_group_size(reflector, at + 3, true);
        break;
    case SpvOpSpecConstant:
    case SpvOpSpecConstantFalse:
    case SpvOpSpecConstantTrue: add_constant(reflector, at); break;
    case SpvOpVariable:
        if (is_bound_storage(at[3]))
            PUSH(reflector->arena, found->descriptors, read_descriptor(reflector, at, uses[at[2]]));
        else if (at[3] == SpvStorageClassInput || at[3] == SpvStorageClassOutput)
            add_ports(reflector, at[3] == SpvStorageClassInput ? &found->inputs : &found->outputs, at[2], uses[at[2]]);
        break;
    default: break;
    }
}

Reflection *reflect(Arena *arena, Words module, Language language)
{
    Reflection *found = NEW(arena, Reflection);
    Reflector reflector = {arena, module, gather_facts(arena, module), language == LANGUAGE_HLSL, found};
    const Usage *uses = find_uses(&reflector);
    FOR_INSTRUCTIONS (at, module)
        read_instruction(&reflector, at, uses);
    FOR_EACH (i, found->referents) { /* which may add to them */
        const uint32_t *block = reflector.facts[found->referents.items[i].id].definition;
        const HostShape *shape = shape_of(&reflector, block);
        found->referents.items[i] = (Referent){block[1], shape, has_only_read_only_members(reflector.facts, block)};
    }
    found->needs = find_needs(&reflector);
    return found;
}
