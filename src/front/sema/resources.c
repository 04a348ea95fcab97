/* The types of buffers, textures and samplers. */
#include <fnmatch.h>
#include <string.h>

#include "front/slang/slang.h"

static bool has_prefix(const char **name, const char *prefix)
{
    size_t length = strlen(prefix);
    bool found = !strncmp(*name, prefix, length);
    *name += found ? length : 0;
    return found;
}

/* `2DMSArray`, `CubeShadow` and the like. */
static bool is_dimension(const char *name)
{
    bool found = has_prefix(&name, "1D") || has_prefix(&name, "2D") || has_prefix(&name, "3D") ||
                 has_prefix(&name, "Cube") || has_prefix(&name, "Buffer");
    static const char *const suffixes[] = {"Rect", "MS", "Array", "Shadow"};
    for (size_t i = 0; i < COUNT_OF(suffixes); i++)
        has_prefix(&name, suffixes[i]);
    return found && !*name;
}

static bool names_hlsl_resource(const char *name)
{
    const char *others =
        "Buffer StructuredBuffer ByteAddressBuffer AppendStructuredBuffer ConsumeStructuredBuffer SamplerState "
        "SamplerComparisonState sampler SubpassInput SubpassInputMS RaytracingAccelerationStructure";
    if (!has_prefix(&name, "RW"))
        has_prefix(&name, "RasterizerOrdered");
    return is_listed(name, others) ||
           ((has_prefix(&name, "Texture") || has_prefix(&name, "sampler")) && is_dimension(name));
}

static bool names_glsl_resource(const char *name)
{
    const char *others =
        "sampler samplerShadow samplerExternalOES subpassInput subpassInputMS atomic_uint accelerationStructureEXT";
    name += (*name == 'i' && name[1] != 'm') || *name == 'u';
    return is_listed(name, others) ||
           ((has_prefix(&name, "sampler") || has_prefix(&name, "texture") || has_prefix(&name, "image")) &&
            is_dimension(name));
}

bool names_resource(const Front *front, Name name)
{
    return front->hlsl ? names_hlsl_resource(name) : names_glsl_resource(name);
}

static bool is_like(const char *name, const char *pattern)
{
    return !fnmatch(pattern, name, 0);
}

const Type *parse_resource(Front *front)
{
    Name name = text_at(front, front->now.at++);
    if (!front->hlsl)
        return type_resource(front->types, name, NULL, strstr(name, "image") || strstr(name, "atomic"));
    bool writable = is_like(name, "RW*") || is_like(name, "Rasterizer*") || is_like(name, "*?StructuredBuffer");
    bool has_elements = !strstr(name, "ByteAddress") && is_like(name, "*[BTI][uen][fxp]*") && !strstr(name, "ampler");
    const Type *element = has_elements ? type_vector(front->types, SCALAR_FLOAT, 4) : NULL;
    uint32_t angle = front->now.at;
    if (peek(front) == W_LESS) {
        TemplateArguments arguments = parse_template_arguments(front);
        if (!arguments.count || arguments.items[0].value)
            fail(front, angle, "expected the type of the elements of '%s'", name);
        element = stored_type(front, arguments.items[0].type, angle + 1);
        const char *norm = word_at(front, angle + 1) == W_IDLE_QUALIFIER ? text_at(front, angle + 1) : "";
        const Value *samples = arguments.count > 1 ? arguments.items[1].value : NULL;
        name = intern_format(front->context, "%s<%s%s%s%s>", name, norm, *norm ? " " : "",
                             element->exact_name ? element->stem : spell(front, element),
                             samples ? format_string(front->arena, ", %d", (int)samples->number.integer) : "");
    }
    return type_resource(front->types, name, element, writable);
}

const Type *texel_type(Front *front, const Type *resource)
{
    const char *name = resource->name;
    if (resource->element)
        return resource->element;
    if (strstr(name, "Shadow"))
        return type_scalar(front->types, SCALAR_FLOAT);
    Scalar scalar = *name == 'u' ? SCALAR_UINT : *name == 'i' && name[1] != 'm' ? SCALAR_INT : SCALAR_FLOAT;
    return type_vector(front->types, scalar, 4);
}

uint32_t coordinate_count(const Type *resource)
{
    char name[32] = {0};
    size_t length = strcspn(resource->name, "<");
    memcpy(name, resource->name, length < sizeof name ? length : sizeof name - 1);
    uint32_t count = strstr(name, "3D") ? 3 : strstr(name, "2D") || strstr(name, "Cube") ? 2 : 1;
    return count + (strstr(name, "Array") != NULL);
}
