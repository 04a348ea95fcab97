/* The types of resources, from their names. */
#include <ctype.h>
#include <string.h>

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
    const Type *element = type->element;
    if (!element)
        return *type->name == 'u'                           ? SCALAR_UINT
               : *type->name == 'i' && type->name[1] != 'm' ? SCALAR_INT
                                                            : SCALAR_FLOAT;
    if ((element->kind != TYPE_SCALAR && element->kind != TYPE_VECTOR) || width_of(writer, element->scalar) > 32)
        decline(writer, "'%s'", type->name);
    return type_is_float(element)                                         ? SCALAR_FLOAT
           : scalar_is_unsigned(element->scalar) || type_is_bool(element) ? SCALAR_UINT
                                                                          : SCALAR_INT;
}

static void require_shape(Writer *writer, const Handle *handle)
{
    bool stores = handle->is_storage;
    if (handle->dimension == SpvDim1D)
        require(&writer->out, stores ? SpvCapabilityImage1D : SpvCapabilitySampled1D);
    if (handle->dimension == SpvDimBuffer)
        require(&writer->out, stores ? SpvCapabilityImageBuffer : SpvCapabilitySampledBuffer);
    if (handle->dimension == SpvDimCube && handle->is_layered)
        require(&writer->out, stores ? SpvCapabilityImageCubeArray : SpvCapabilitySampledCubeArray);
}

static void read_image(Writer *writer, Handle *handle, const Type *type, const char *name, Name format)
{
    handle->dimension = strstr(name, "Buffer") ? SpvDimBuffer
                        : strstr(name, "Cube") ? SpvDimCube
                        : strstr(name, "3D")   ? SpvDim3D
                        : strstr(name, "2D")   ? SpvDim2D
                                               : SpvDim1D;
    handle->is_layered = strstr(name, "Array");
    handle->is_multisampled = strstr(name, "MS");
    handle->is_shadow = strstr(name, "Shadow");
    handle->is_storage = type->writable;
    if (handle->is_storage && handle->is_multisampled)
        decline(writer, "'%s'", type->name);
    handle->texel = vector_of(writer, texel_scalar(writer, type), 4);
    if (!format && writer->hlsl && (handle->is_storage || handle->dimension == SpvDimBuffer))
        format = implied_format(writer, type->element);
    handle->format = format ? format_named(writer, format) : SpvImageFormatUnknown;
    require_shape(writer, handle);
    handle->id = handle->image_id =
        define_once(&writer->out, SECTION_GLOBALS, SpvOpTypeImage, 0,
                    WORDS(type_id(writer, handle->texel->element), handle->dimension, handle->is_shadow,
                          handle->is_layered, handle->is_multisampled, handle->is_storage ? 2 : 1, handle->format));
    handle->kind = strstr(name, "sampler") ? HANDLE_COMBINED : HANDLE_IMAGE;
    if (handle->kind == HANDLE_COMBINED)
        handle->id = define_once(&writer->out, SECTION_GLOBALS, SpvOpTypeSampledImage, 0, WORDS(handle->image_id));
}

const Handle *handle_for(Writer *writer, const Type *type, Name format)
{
    Handle *handle = NEW(writer->arena, Handle);
    const char *name = intern_bytes(writer->context, type->name, strcspn(type->name, "<"));
    bool has_dimension = strpbrk(name, "123") || strstr(name, "Cube") || strstr(name, "Buffer");
    if (is_listed(name, "SamplerState SamplerComparisonState sampler samplerShadow")) {
        handle->kind = HANDLE_SAMPLER;
        handle->id = define_once(&writer->out, SECTION_GLOBALS, SpvOpTypeSampler, 0, NO_WORDS);
    } else if (!has_dimension || strstr(name, "Rect") || strstr(name, "Rasterizer") ||
               (writer->hlsl && strstr(name, "sampler"))) {
        decline(writer, "'%s'", name);
    } else if (strstr(name, "Structured") || strstr(name, "ByteAddress")) {
        handle->kind = type->element ? HANDLE_STRUCTURED : HANDLE_BYTES;
    } else {
        read_image(writer, handle, type, name, format);
    }
    return handle;
}
