/* Sampling, loading, storing and measuring textures. */
#include "back/spirv/code.h"
#include "back/spirv/memory.h"
#include "ir/lookup.h"

/* A Lookup whose parts have been written. Each id is 0 where it has no such part. */
typedef struct ImageAccess {
    BuiltIn built_in;
    Place image;
    const Value *sampler;
    Id coordinates, depth, channel, bias, level, gradients[2], offset, sample, least_level;
} ImageAccess;

static Id load_handle(SpirvWriter *writer, Place place)
{
    Id pointer = pointer_to(writer, place);
    return with_uniformity(writer, place,
                           define(&writer->out, SECTION_CODE, SpvOpLoad, place.handle->id, WORDS(pointer)));
}

static Id load_image(SpirvWriter *writer, Place place)
{
    Id id = load_handle(writer, place);
    if (place.handle->type->resource.kind != RESOURCE_COMBINED)
        return id;
    return with_uniformity(writer, place,
                           define(&writer->out, SECTION_CODE, SpvOpImage, place.handle->image_id, WORDS(id)));
}

static Id load_sampled_image(SpirvWriter *writer, const ImageAccess *access)
{
    Place image = access->image;
    Place sampler = access->sampler ? place_of(writer, access->sampler) : image;
    if (!sampler.handle ||
        sampler.handle->type->resource.kind != (access->sampler ? RESOURCE_SAMPLER : RESOURCE_COMBINED))
        decline(writer, "sampling with no sampler");
    if (!access->sampler)
        return load_handle(writer, image);
    Id type = define_once(&writer->out, SECTION_GLOBALS, SpvOpTypeSampledImage, 0, WORDS(image.handle->image_id));
    Id first = load_image(writer, image), second = load_handle(writer, sampler);
    return with_uniformity(writer, image.is_nonuniform ? image : sampler,
                           define(&writer->out, SECTION_CODE, SpvOpSampledImage, type, WORDS(first, second)));
}

static Words with_operands(SpirvWriter *writer, Words head, const ImageAccess *access)
{
    bool is_fixed = !access->offset || is_constant(&writer->out, access->offset);
    if (!is_fixed && access->built_in != BUILT_IN_GATHER)
        decline(writer, "a texel offset that is not a constant");
    if (!is_fixed)
        require(&writer->out, SpvCapabilityImageGatherExtended);
    const struct {
        Id id;
        SpvImageOperandsMask bit;
    } operands[] = {{access->bias, SpvImageOperandsBiasMask},
                    {access->level, SpvImageOperandsLodMask},
                    {access->gradients[0], SpvImageOperandsGradMask},
                    {access->gradients[1], SpvImageOperandsGradMask},
                    {access->offset, is_fixed ? SpvImageOperandsConstOffsetMask : SpvImageOperandsOffsetMask},
                    {access->sample, SpvImageOperandsSampleMask},
                    {access->least_level, SpvImageOperandsMinLodMask}};
    Words words = joined(writer->arena, head, WORDS(0));
    for (size_t i = 0; i < COUNT_OF(operands); i++)
        if (operands[i].id) {
            words.items[head.count] |= operands[i].bit;
            PUSH(writer->arena, words, operands[i].id);
        }
    words.count -= !words.items[head.count];
    return words;
}

static TypedId fetch(SpirvWriter *writer, ImageAccess *access)
{
    const Handle *handle = access->image.handle;
    if (handle->type->writable && handle->format == SpvImageFormatUnknown)
        require(&writer->out, SpvCapabilityStorageImageReadWithoutFormat);
    if (type_has_levels(handle->type) && !access->level)
        access->level = uint_id(writer, 0);
    if (handle->type->resource.is_multisampled && !access->sample)
        access->sample = uint_id(writer, 0);
    return emit(writer, handle->type->writable ? SpvOpImageRead : SpvOpImageFetch, handle->texel,
                with_operands(writer, WORDS(load_image(writer, access->image), access->coordinates), access));
}

TypedId read_texel(SpirvWriter *writer, Place texel)
{
    return converted(writer, fetch(writer, &(ImageAccess){BUILT_IN_FETCH, texel, .coordinates = texel.texel.id}),
                     texel.type);
}

void write_texel(SpirvWriter *writer, Place texel, TypedId value)
{
    if (texel.handle->format == SpvImageFormatUnknown)
        require(&writer->out, SpvCapabilityStorageImageWriteWithoutFormat);
    Id lanes = converted(writer, value, texel.handle->texel).id;
    emit_statement(writer, SpvOpImageWrite, WORDS(load_image(writer, texel), texel.texel.id, lanes));
}

static TypedId sample(SpirvWriter *writer, ImageAccess *access)
{
    const Type *number = vector_of(writer, SCALAR_FLOAT, 1), *texel = access->image.handle->texel;
    bool is_implicit = access->built_in != BUILT_IN_GATHER && !access->level && !access->gradients[0];
    /* In GLSL, a compute shader with no derivative groups samples the base level. */
    if (is_implicit && !writer->hlsl && !writer->shader->group.derivative_group &&
        access->built_in != BUILT_IN_FIND_LEVEL && !access->bias) {
        access->level = number_term(writer, number, 0).id;
        is_implicit = false;
    }
    if (is_implicit)
        require_neighbours(writer);
    Words head = joined(writer->arena, WORDS(load_sampled_image(writer, access), access->coordinates), NO_WORDS);
    if (access->built_in == BUILT_IN_FIND_LEVEL) {
        require(&writer->out, SpvCapabilityImageQuery);
        return emit(writer, SpvOpImageQueryLod, vector_of(writer, SCALAR_FLOAT, 2), head);
    }
    if (access->depth || access->built_in == BUILT_IN_GATHER)
        PUSH(writer->arena, head, access->depth ? access->depth : access->channel);
    Words operands = with_operands(writer, head, access);
    if (access->built_in == BUILT_IN_GATHER)
        return emit(writer, access->depth ? SpvOpImageDrefGather : SpvOpImageGather, texel, operands);
    if (access->depth)
        return emit(writer, is_implicit ? SpvOpImageSampleDrefImplicitLod : SpvOpImageSampleDrefExplicitLod, number,
                    operands);
    return emit(writer, is_implicit ? SpvOpImageSampleImplicitLod : SpvOpImageSampleExplicitLod, texel, operands);
}

static TypedId write_part(SpirvWriter *writer, LookupPart part, Scalar scalar)
{
    if (!part.value)
        return (TypedId){0};
    uint32_t first = part.lanes.at[0];
    TypedId lanes = term_as(writer, part.value, scalar, first + part.lanes.count);
    return first ? part_of(writer, lanes, first) : lanes; /* only single lanes come after others */
}

static ImageAccess write_parts(SpirvWriter *writer, const Lookup *lookup, Place image)
{
    ImageAccess access = {lookup->built_in, image, .sampler = lookup->sampler};
    Scalar scalar = lookup->built_in == BUILT_IN_FETCH ? SCALAR_INT : SCALAR_FLOAT;
    TypedId coordinates = write_part(writer, lookup->coordinates, scalar);
    TypedId depth = write_part(writer, lookup->reference, SCALAR_FLOAT),
            divisor = write_part(writer, lookup->divisor, scalar);
    access.coordinates =
        (divisor.id ? operate2(writer, OP_DIV, coordinates, converted(writer, divisor, coordinates.type)) : coordinates)
            .id;
    access.depth = (divisor.id && depth.id ? operate2(writer, OP_DIV, depth, divisor) : depth).id;
    access.bias = write_part(writer, lookup->bias, SCALAR_FLOAT).id;
    access.level = write_part(writer, lookup->level, scalar).id;
    for (size_t i = 0; i < COUNT_OF(access.gradients); i++)
        access.gradients[i] = write_part(writer, lookup->gradients[i], SCALAR_FLOAT).id;
    access.sample = write_part(writer, lookup->sample, SCALAR_INT).id;
    access.offset = write_part(writer, lookup->offset, SCALAR_INT).id;
    access.least_level = write_part(writer, lookup->least_level, SCALAR_FLOAT).id;
    if (access.least_level)
        require(&writer->out, SpvCapabilityMinLod);
    if (lookup->built_in == BUILT_IN_GATHER && !access.depth)
        access.channel = write_part(writer, lookup->component, SCALAR_INT).id;
    return access;
}

static TypedId gather_with_four_offsets(SpirvWriter *writer, const Lookup *lookup, ImageAccess *access)
{
    Value *const *offsets = lookup->corner_offsets;
    uint32_t lanes[4];
    for (uint32_t lane = 0; lane < COUNT_OF(lanes); lane++) {
        access->offset = offsets[1] ? term_as(writer, offsets[lane], SCALAR_INT, 2).id
                                    : part_of(writer, term_of(writer, offsets[0]), lane).id;
        lanes[lane] =
            part_of(writer, sample(writer, access), takes_own_corners_in_spirv(lookup) ? lane : LANE_OF_FIRST_TEXEL).id;
    }
    return compose(writer, access->image.handle->texel, WORDS(lanes[0], lanes[1], lanes[2], lanes[3]));
}

static bool is_supported(const Lookup *lookup)
{
    /* SPIR-V compares only the first component. */
    bool compares_other = lookup->reference.value && lookup->component.value && !is_number(lookup->component.value, 0);
    return lookup->built_in && !lookup->has_status && !compares_other;
}

bool write_lookup_call(SpirvWriter *writer, const Inst *call)
{
    Lookup lookup = lookup_of(writer->shader->module, call);
    Place image = is_supported(&lookup) ? place_of(writer, lookup.texture) : (Place){0};
    if (!image.handle || !image.handle->image_id)
        return false;
    ImageAccess access;
    switch ((LookupBuiltIn)lookup.built_in) {
    case BUILT_IN_SAMPLE:
    case BUILT_IN_SAMPLE_LEVEL:
    case BUILT_IN_GATHER:
    case BUILT_IN_FIND_LEVEL: {
        access = write_parts(writer, &lookup, image);
        TypedId result =
            lookup.corner_offsets[0] ? gather_with_four_offsets(writer, &lookup, &access) : sample(writer, &access);
        if (lookup.built_in == BUILT_IN_FIND_LEVEL && lookup.component.value)
            result = part_of(writer, result, (uint32_t)lookup.component.value->number.integer);
        set_value(writer, call->results.items[0], result);
        return true;
    }
    case BUILT_IN_FETCH:
        access = write_parts(writer, &lookup, image);
        set_value(writer, call->results.items[0], fetch(writer, &access));
        return true;
    case BUILT_IN_STORE_TEXEL:
        image.texel = write_part(writer, lookup.coordinates, SCALAR_INT);
        write_texel(writer, image, term_of(writer, lookup.stored));
        return true;
    case BUILT_IN_LOAD_SUBPASS: {
        access = write_parts(writer, &lookup, image);
        Id here = term_of(writer, zero(writer->shader->module, vector_of(writer, SCALAR_INT, 2))).id;
        set_value(writer, call->results.items[0],
                  emit(writer, SpvOpImageRead, image.handle->texel,
                       with_operands(writer, WORDS(load_image(writer, image), here), &access)));
        return true;
    }
    }
    return false;
}

static TypedId query(SpirvWriter *writer, SpvOp op, Place image, Id level)
{
    const Handle *handle = image.handle;
    bool is_size = op == SpvOpImageQuerySize;
    const Type *type = vector_of(writer, SCALAR_INT, is_size ? size_lanes(handle->type) : 1);
    require(&writer->out, SpvCapabilityImageQuery);
    Id id = load_image(writer, image);
    if (is_size && type_has_levels(handle->type))
        return emit(writer, SpvOpImageQuerySizeLod, type, WORDS(id, level ? level : uint_id(writer, 0)));
    return emit(writer, op, type, WORDS(id));
}

/* GetDimensions([level,] sizes… [, levels or samples]). A first argument that can change is among the results. */
static bool write_dimensions(SpirvWriter *writer, const Inst *call, Place image)
{
    const Handle *handle = image.handle;
    uint32_t sizes = size_lanes(handle->type);
    bool takes_level = type_has_levels(handle->type) && call->callee->params.count == 3 + sizes;
    Values results = call->results;
    if (takes_level && results.count > sizes + 1) {
        set_value(writer, results.items[0], operand(writer, call, 1));
        results = values_from(results, 1);
    }
    if (results.count != sizes + (takes_level || handle->type->resource.is_multisampled))
        return false;
    TypedId size =
        query(writer, SpvOpImageQuerySize, image, takes_level ? operand_as(writer, call, 1, SCALAR_INT, 1).id : 0);
    for (uint32_t i = 0; i < sizes; i++)
        set_value(writer, results.items[i], part_of(writer, size, i));
    if (results.count > sizes)
        set_value(writer, LAST(results),
                  query(writer, takes_level ? SpvOpImageQueryLevels : SpvOpImageQuerySamples, image, 0));
    return true;
}

bool measure_image(SpirvWriter *writer, const Inst *call)
{
    BuiltIn built_in = call->callee->built_in;
    const Value *texture = bare_texture(call->operands.items[0]);
    Place image = texture->type->resource.texel ? place_of(writer, texture) : (Place){0};
    if (!image.handle || !image.handle->image_id)
        return false;
    if (built_in == BUILT_IN_DIMENSIONS)
        return write_dimensions(writer, call, image);
    SpvOp op = built_in == BUILT_IN_TEXTURE_SIZE  ? SpvOpImageQuerySize
               : built_in == BUILT_IN_LEVEL_COUNT ? SpvOpImageQueryLevels
                                                  : SpvOpImageQuerySamples;
    Id level = call->operands.count > 1 ? operand_as(writer, call, 1, SCALAR_INT, 1).id : 0;
    set_value(writer, call->results.items[0], query(writer, op, image, level));
    return true;
}
