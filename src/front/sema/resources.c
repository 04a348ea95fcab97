/* The types of buffers, textures and samplers: the one place that reads their names. */
#include <string.h>

#include "front/sema/scopes.h"
#include "front/sema/templates.h"
#include "front/sema/types.h"
#include "front/slang/slang.h"

enum {
    HAS_SHAPE = 1,   /* the name goes on with a dimension, as in `2DMSArray` */
    HAS_ELEMENT = 2, /* in angle brackets, or else float4 */
    IS_WRITTEN = 4,
    IS_SHADOW = 8,
    IS_MULTISAMPLED = 16,
    OF_SLANG = 32,
};

/* Each may follow HLSL's `RW` or `RasterizerOrdered`, or GLSL's `i` or `u`. */
static const struct {
    const char *stem;
    unsigned languages;
    ResourceKind kind;
    Dimension dimension;
    unsigned flags;
} stems[] = {
    {"StructuredBuffer", HLSL, RESOURCE_STRUCTURED, DIMENSION_NONE, HAS_ELEMENT},
    {"AppendStructuredBuffer", HLSL, RESOURCE_APPEND, DIMENSION_NONE, HAS_ELEMENT | IS_WRITTEN},
    {"ConsumeStructuredBuffer", HLSL, RESOURCE_APPEND, DIMENSION_NONE, HAS_ELEMENT | IS_WRITTEN},
    {"ByteAddressBuffer", HLSL, RESOURCE_BYTES, DIMENSION_NONE, 0},
    {"Buffer", HLSL, RESOURCE_TYPED_BUFFER, DIMENSION_BUFFER, HAS_ELEMENT},
    {"Texture", HLSL, RESOURCE_TEXTURE, DIMENSION_NONE, HAS_SHAPE | HAS_ELEMENT},
    {"texture", GLSL, RESOURCE_TEXTURE, DIMENSION_NONE, HAS_SHAPE},
    {"image", GLSL, RESOURCE_TEXTURE, DIMENSION_NONE, HAS_SHAPE | IS_WRITTEN},
    {"sampler", BOTH, RESOURCE_COMBINED, DIMENSION_NONE, HAS_SHAPE},
    {"Sampler", HLSL, RESOURCE_COMBINED, DIMENSION_NONE, HAS_SHAPE | HAS_ELEMENT | OF_SLANG},
    {"samplerCUBE", HLSL, RESOURCE_COMBINED, DIMENSION_CUBE, 0},
    {"samplerExternalOES", GLSL, RESOURCE_COMBINED, DIMENSION_EXTERNAL, 0},
    {"SubpassInput", HLSL, RESOURCE_SUBPASS_INPUT, DIMENSION_NONE, HAS_ELEMENT},
    {"SubpassInputMS", HLSL, RESOURCE_SUBPASS_INPUT, DIMENSION_NONE, HAS_ELEMENT | IS_MULTISAMPLED},
    {"subpassInput", GLSL, RESOURCE_SUBPASS_INPUT, DIMENSION_NONE, 0},
    {"subpassInputMS", GLSL, RESOURCE_SUBPASS_INPUT, DIMENSION_NONE, IS_MULTISAMPLED},
    {"sampler", BOTH, RESOURCE_SAMPLER, DIMENSION_NONE, 0},
    {"SamplerState", HLSL, RESOURCE_SAMPLER, DIMENSION_NONE, 0},
    {"SamplerComparisonState", HLSL, RESOURCE_SAMPLER, DIMENSION_NONE, IS_SHADOW},
    {"samplerShadow", GLSL, RESOURCE_SAMPLER, DIMENSION_NONE, IS_SHADOW},
    {"RaytracingAccelerationStructure", HLSL, RESOURCE_ACCELERATION_STRUCTURE, DIMENSION_NONE, 0},
    {"accelerationStructureEXT", GLSL, RESOURCE_ACCELERATION_STRUCTURE, DIMENSION_NONE, 0},
    {"atomic_uint", GLSL, RESOURCE_ATOMIC_COUNTER, DIMENSION_NONE, IS_WRITTEN},
};

/* A name comes before any that is its prefix. */
static const struct {
    const char *name;
    Dimension dimension;
} dimensions[] = {{"1D", DIMENSION_1D}, {"2DRect", DIMENSION_RECT}, {"2D", DIMENSION_2D},
                  {"3D", DIMENSION_3D}, {"Cube", DIMENSION_CUBE},   {"Buffer", DIMENSION_BUFFER}};

/* What a name says before any angle brackets. */
typedef struct ResourceName {
    ResourceType resource;
    Scalar scalar;
    bool has_element;
} ResourceName;

static bool take_prefix(const char **name, const char *prefix)
{
    size_t length = strlen(prefix);
    bool found = !strncmp(*name, prefix, length);
    *name += found ? length : 0;
    return found;
}

static bool take_shape(const char **name, ResourceType *resource)
{
    for (size_t i = 0; i < COUNT_OF(dimensions) && !resource->dimension; i++)
        if (take_prefix(name, dimensions[i].name))
            resource->dimension = dimensions[i].dimension;
    resource->is_multisampled = take_prefix(name, "MS");
    resource->is_arrayed = take_prefix(name, "Array");
    resource->is_shadow = take_prefix(name, "Shadow");
    return resource->dimension;
}

/* Of kind RESOURCE_NONE where it names no resource. */
static ResourceName decode(const Front *front, const char *name)
{
    ResourceAccess access = RESOURCE_IS_READ;
    Scalar scalar = SCALAR_FLOAT;
    if (front->hlsl && take_prefix(&name, "RW"))
        access = RESOURCE_IS_WRITTEN;
    else if (front->hlsl && take_prefix(&name, "RasterizerOrdered"))
        access = RESOURCE_IS_ORDERED;
    else if (!front->hlsl && (*name == 'u' || (*name == 'i' && name[1] != 'm')))
        scalar = *name++ == 'u' ? SCALAR_UINT : SCALAR_INT;
    for (size_t i = 0; i < COUNT_OF(stems); i++) {
        const char *rest = name;
        unsigned flags = stems[i].flags;
        ResourceType resource = {stems[i].kind, stems[i].dimension, flags & IS_WRITTEN ? RESOURCE_IS_WRITTEN : access,
                                 .is_multisampled = flags & IS_MULTISAMPLED, .is_shadow = flags & IS_SHADOW};
        if (flags & OF_SLANG && front->dialect.engine != ENGINE_SLANG)
            continue;
        if (speaks(front, stems[i].languages) && take_prefix(&rest, stems[i].stem) &&
            (!(flags & HAS_SHAPE) || take_shape(&rest, &resource)) && !*rest)
            return (ResourceName){resource, scalar, flags & HAS_ELEMENT};
    }
    return (ResourceName){0};
}

bool names_resource(const Front *front, Name name)
{
    return decode(front, name).resource.kind;
}

bool names_buffer(const Front *front, Name name)
{
    return type_is_buffer(&(Type){.resource = decode(front, name).resource});
}

static const Type *make_type(Front *front, ResourceName decoded, Name spelling, const Type *element)
{
    ResourceType *resource = &decoded.resource;
    if (!element && decoded.has_element)
        element = type_vector(front->types, SCALAR_FLOAT, 4);
    if (resource->dimension || resource->kind == RESOURCE_SUBPASS_INPUT)
        resource->texel = element ? element : type_vector(front->types, decoded.scalar, resource->is_shadow ? 1 : 4);
    return type_resource(front->types, spelling, element, *resource);
}

const Type *resource_named(Front *front, const char *name, const Type *element)
{
    Name spelling =
        element ? intern_format(front->context, "%s<%s>", name, spell(front, element)) : intern(front->context, name);
    return make_type(front, decode(front, name), spelling, element);
}

/* Of the element type that starts at `at`, which may be a typedef's name. */
static Norm norm_at(Front *front, uint32_t at)
{
    const Decl *alias = is_name(front, at) ? lookup(front, text_at(front, at), at) : NULL;
    bool is_alias = alias && alias->kind == DECL_TYPEDEF && alias->type_at && alias->type_at < at;
    for (uint32_t word = is_alias ? alias->first : at; word < (is_alias ? alias->end : at + 1); word++)
        if (word_at(front, word) == W_IDLE_QUALIFIER && is_listed(text_at(front, word), "unorm snorm"))
            return *text_at(front, word) == 'u' ? NORM_UNSIGNED : NORM_SIGNED;
    return is_alias ? norm_at(front, alias->type_at) : NORM_NONE;
}

const Type *parse_resource(Front *front)
{
    Name name = text_at(front, front->now.at++);
    if (!front->hlsl || peek(front) != W_LESS)
        return resource_named(front, name, NULL);
    uint32_t first = front->now.at + 1;
    TemplateArguments arguments = parse_template_arguments(front);
    if (!arguments.count || arguments.items[0].value)
        fail(front, first - 1, "expected the type of the elements of '%s'", name);
    const Type *element = stored_type(front, arguments.items[0].type, first);
    const Value *samples = arguments.count > 1 ? arguments.items[1].value : NULL;
    ResourceName decoded = decode(front, name);
    Norm norm = decoded.resource.norm = norm_at(front, first);
    const char *qualifier = norm                                        ? (norm == NORM_UNSIGNED ? "unorm" : "snorm")
                            : word_at(front, first) == W_IDLE_QUALIFIER ? text_at(front, first)
                                                                        : "";
    Name spelling = intern_format(front->context, "%s<%s%s%s%s>", name, qualifier, *qualifier ? " " : "",
                                  element->exact_name ? element->stem : spell(front, element),
                                  samples ? format_string(front->arena, ", %d", (int)samples->number.integer) : "");
    return make_type(front, decoded, spelling, element);
}
