/* The types of resources. */
#include "back/spirv/memory.h"

/* The one that DXC takes from the type of the elements. */
static const ImageFormat *implied_format(SpirvWriter *writer, const Type *element)
{
    static const char *const channels[] = {"r", "rg", NULL, "rgba"};
    Scalar scalar = element->scalar;
    if (!channels[element->count - 1])
        return NULL;
    const char *kind = scalar_is_float(scalar) ? "f" : scalar_is_unsigned(scalar) || scalar == SCALAR_BOOL ? "ui" : "i";
    return image_format_named(
        format_string(writer->arena, "%s%u%s", channels[element->count - 1], width_of(writer, scalar), kind));
}

static Scalar texel_scalar(SpirvWriter *writer, const Type *type)
{
    const Type *texel = type->resource.texel;
    if ((texel->kind != TYPE_SCALAR && texel->kind != TYPE_VECTOR) || width_of(writer, texel->scalar) > 32)
        decline(writer, "'%s'", type->name);
    return type_is_float(texel)                                       ? SCALAR_FLOAT
           : scalar_is_unsigned(texel->scalar) || type_is_bool(texel) ? SCALAR_UINT
                                                                      : SCALAR_INT;
}

/* Asks for the capability that it takes. */
static SpvDim dimension_of(SpirvWriter *writer, const Type *type)
{
    bool stores = type->writable;
    if (type->resource.kind == RESOURCE_SUBPASS_INPUT) {
        require(&writer->out, SpvCapabilityInputAttachment);
        return SpvDimSubpassData;
    }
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

static void define_image(SpirvWriter *writer, Handle *handle, const ImageFormat *format)
{
    const Type *type = handle->type;
    const ResourceType *resource = &type->resource;
    if (type->writable && resource->is_multisampled)
        decline(writer, "'%s'", type->name);
    handle->texel = vector_of(writer, texel_scalar(writer, type), 4);
    if (!format && writer->hlsl && (type->writable || resource->dimension == DIMENSION_BUFFER))
        format = implied_format(writer, resource->texel);
    handle->format = format ? format->in_spirv : SpvImageFormatUnknown;
    if (format && !format->is_basic)
        require(&writer->out, SpvCapabilityStorageImageExtendedFormats);
    SpvDim dimension = dimension_of(writer, type);
    handle->id = handle->image_id = define_once(
        &writer->out, SECTION_GLOBALS, SpvOpTypeImage, 0,
        WORDS(type_id(writer, handle->texel->element), dimension, resource->is_shadow, resource->is_arrayed,
              resource->is_multisampled, type->writable || dimension == SpvDimSubpassData ? 2 : 1, handle->format));
    if (resource->kind == RESOURCE_COMBINED)
        handle->id = define_once(&writer->out, SECTION_GLOBALS, SpvOpTypeSampledImage, 0, WORDS(handle->image_id));
}

const Handle *handle_for(SpirvWriter *writer, const Type *type, const ImageFormat *format)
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
    case RESOURCE_SUBPASS_INPUT:
    case RESOURCE_COMBINED: define_image(writer, handle, format); break;
    case RESOURCE_SAMPLER:
        handle->id = define_once(&writer->out, SECTION_GLOBALS, SpvOpTypeSampler, 0, NO_WORDS);
        break;
    case RESOURCE_NONE:
    case RESOURCE_ACCELERATION_STRUCTURE:
    case RESOURCE_ATOMIC_COUNTER:
    case RESOURCE_REFERENCE: decline(writer, "'%s'", type->name);
    }
    return handle;
}
