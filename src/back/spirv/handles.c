/* The types of resources. */
#include <ctype.h>

#include "back/spirv/writer.h"

/* clang-format off */
static const struct {
    SpvImageFormat format;
    bool is_basic;
    const char *names; /* GLSL's, then DXC's where it differs by more than underscores */
} formats[] = {
    {SpvImageFormatRgba32f, true, "rgba32f"}, {SpvImageFormatRgba16f, true, "rgba16f"},
    {SpvImageFormatR32f, true, "r32f"}, {SpvImageFormatRgba8, true, "rgba8"},
    {SpvImageFormatRgba8Snorm, true, "rgba8snorm"}, {SpvImageFormatRgba32i, true, "rgba32i"},
    {SpvImageFormatRgba16i, true, "rgba16i"}, {SpvImageFormatRgba8i, true, "rgba8i"},
    {SpvImageFormatR32i, true, "r32i"}, {SpvImageFormatRgba32ui, true, "rgba32ui"},
    {SpvImageFormatRgba16ui, true, "rgba16ui"}, {SpvImageFormatRgba8ui, true, "rgba8ui"},
    {SpvImageFormatR32ui, true, "r32ui"}, {SpvImageFormatUnknown, true, "unknown"},
    {SpvImageFormatRg32f, false, "rg32f"}, {SpvImageFormatRg16f, false, "rg16f"},
    {SpvImageFormatR11fG11fB10f, false, "r11fg11fb10f r11g11b10f"}, {SpvImageFormatR16f, false, "r16f"},
    {SpvImageFormatRgba16, false, "rgba16"}, {SpvImageFormatRgb10A2, false, "rgb10a2"},
    {SpvImageFormatRg16, false, "rg16"}, {SpvImageFormatRg8, false, "rg8"}, {SpvImageFormatR16, false, "r16"},
    {SpvImageFormatR8, false, "r8"}, {SpvImageFormatRgba16Snorm, false, "rgba16snorm"},
    {SpvImageFormatRg16Snorm, false, "rg16snorm"}, {SpvImageFormatRg8Snorm, false, "rg8snorm"},
    {SpvImageFormatR16Snorm, false, "r16snorm"}, {SpvImageFormatR8Snorm, false, "r8snorm"},
    {SpvImageFormatRg32i, false, "rg32i"}, {SpvImageFormatRg16i, false, "rg16i"}, {SpvImageFormatRg8i, false, "rg8i"},
    {SpvImageFormatR16i, false, "r16i"}, {SpvImageFormatR8i, false, "r8i"},
    {SpvImageFormatRgb10a2ui, false, "rgb10a2ui"}, {SpvImageFormatRg32ui, false, "rg32ui"},
    {SpvImageFormatRg16ui, false, "rg16ui"}, {SpvImageFormatRg8ui, false, "rg8ui"},
    {SpvImageFormatR16ui, false, "r16ui"}, {SpvImageFormatR8ui, false, "r8ui"},
};
/* clang-format on */

static SpvImageFormat format_named(Writer *writer, const char *spelling)
{
    Text name = {.arena = writer->arena};
    for (const char *at = spelling; *at; at++)
        if (isalnum((unsigned char)*at))
            text_append(&name, at, 1);
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        if (!is_listed(text_string(&name), formats[i].names))
            continue;
        if (!formats[i].is_basic)
            require(&writer->out, SpvCapabilityStorageImageExtendedFormats);
        return formats[i].format;
    }
    decline(writer, "the image format %s", spelling);
}

/* The one that DXC takes from the type of the elements. */
static const char *implied_format(Writer *writer, const Type *element)
{
    static const char *const channels[] = {"r", "rg", NULL, "rgba"};
    Scalar scalar = element->scalar;
    if (!channels[element->count - 1])
        return "unknown";
    return format_string(writer->arena, "%s%u%s", channels[element->count - 1], width_of(writer, scalar),
                         scalar_is_float(scalar)                               ? "f"
                         : scalar_is_unsigned(scalar) || scalar == SCALAR_BOOL ? "ui"
                                                                               : "i");
}

static Scalar texel_scalar(Writer *writer, const Type *type)
{
    const Type *texel = type->resource.texel;
    if ((texel->kind != TYPE_SCALAR && texel->kind != TYPE_VECTOR) || width_of(writer, texel->scalar) > 32)
        decline(writer, "'%s'", type->name);
    return type_is_float(texel)                                       ? SCALAR_FLOAT
           : scalar_is_unsigned(texel->scalar) || type_is_bool(texel) ? SCALAR_UINT
                                                                      : SCALAR_INT;
}

/* Asks for the capability that it takes. */
static SpvDim dimension_of(Writer *writer, const Type *type)
{
    bool stores = type->writable;
    switch (type->resource.dimension) {
    case DIMENSION_1D: require(&writer->out, stores ? SpvCapabilityImage1D : SpvCapabilitySampled1D); return SpvDim1D;
    case DIMENSION_2D: return SpvDim2D;
    case DIMENSION_3D: return SpvDim3D;
    case DIMENSION_CUBE:
        if (type->resource.is_arrayed)
            require(&writer->out, stores ? SpvCapabilityImageCubeArray : SpvCapabilitySampledCubeArray);
        return SpvDimCube;
    case DIMENSION_BUFFER:
        require(&writer->out, stores ? SpvCapabilityImageBuffer : SpvCapabilitySampledBuffer);
        return SpvDimBuffer;
    case DIMENSION_NONE:
    case DIMENSION_RECT:
    case DIMENSION_EXTERNAL: break;
    }
    decline(writer, "'%s'", type->name);
}

static void define_image(Writer *writer, Handle *handle, Name format)
{
    const Type *type = handle->type;
    const ResourceType *resource = &type->resource;
    if (type->writable && resource->is_multisampled)
        decline(writer, "'%s'", type->name);
    handle->texel = vector_of(writer, texel_scalar(writer, type), 4);
    if (!format && writer->hlsl && (type->writable || resource->dimension == DIMENSION_BUFFER))
        format = implied_format(writer, resource->texel);
    handle->format = format ? format_named(writer, format) : SpvImageFormatUnknown;
    SpvDim dimension = dimension_of(writer, type);
    handle->id = handle->image_id =
        define_once(&writer->out, SECTION_GLOBALS, SpvOpTypeImage, 0,
                    WORDS(type_id(writer, handle->texel->element), dimension, resource->is_shadow, resource->is_arrayed,
                          resource->is_multisampled, type->writable ? 2 : 1, handle->format));
    if (resource->kind == RESOURCE_COMBINED)
        handle->id = define_once(&writer->out, SECTION_GLOBALS, SpvOpTypeSampledImage, 0, WORDS(handle->image_id));
}

const Handle *handle_for(Writer *writer, const Type *type, Name format)
{
    Handle *handle = NEW(writer->arena, Handle);
    handle->type = type;
    if (type->resource.access == RESOURCE_IS_ORDERED || (writer->hlsl && type->resource.kind == RESOURCE_COMBINED))
        decline(writer, "'%s'", type->name);
    switch (type->resource.kind) {
    case RESOURCE_STRUCTURED:
    case RESOURCE_APPEND:
    case RESOURCE_BYTES: break; /* these are blocks */
    case RESOURCE_TYPED_BUFFER:
    case RESOURCE_TEXTURE:
    case RESOURCE_COMBINED: define_image(writer, handle, format); break;
    case RESOURCE_SAMPLER:
        handle->id = define_once(&writer->out, SECTION_GLOBALS, SpvOpTypeSampler, 0, NO_WORDS);
        break;
    case RESOURCE_NONE:
    case RESOURCE_SUBPASS_INPUT:
    case RESOURCE_ACCELERATION_STRUCTURE:
    case RESOURCE_ATOMIC_COUNTER:
    case RESOURCE_REFERENCE: decline(writer, "'%s'", type->name);
    }
    return handle;
}
