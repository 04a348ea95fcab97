/* Sampling, loading, storing and measuring textures. */
#include <ctype.h>
#include <string.h>

#include "back/spirv/writer.h"

typedef enum Reading { SAMPLES, PROJECTS, GATHERS, FETCHES, FINDS_LEVEL } Reading;

/* A letter for each argument after the texture; a capital may be left out. s sampler, c coordinates, r depth to compare
 * with, b bias, l level, g two gradients, o offset, n least level, k channel, m level or sample where the texture has
 * such. Two take no argument: z is level 0, and w the level in the coordinates' last lane. */
/* clang-format off */
static const struct {
    const char *names, *arguments;
    Reading reading;
    uint32_t channel;
} readings[] = {
    {"Sample", "scON", SAMPLES, 0}, {"SampleBias", "scbON", SAMPLES, 0}, {"SampleLevel", "sclO", SAMPLES, 0},
    {"SampleGrad", "scgON", SAMPLES, 0}, {"SampleCmp", "scrON", SAMPLES, 0}, {"SampleCmpLevel", "scrlO", SAMPLES, 0},
    {"SampleCmpLevelZero", "scrzO", SAMPLES, 0}, {"Load", "cwmO", FETCHES, 0},
    {"Gather GatherRed", "scO", GATHERS, 0}, {"GatherGreen", "scO", GATHERS, 1}, {"GatherBlue", "scO", GATHERS, 2},
    {"GatherAlpha", "scO", GATHERS, 3}, {"GatherCmp GatherCmpRed", "scrO", GATHERS, 0},
    {"CalculateLevelOfDetail", "sc", FINDS_LEVEL, 0}, {"CalculateLevelOfDetailUnclamped", "sc", FINDS_LEVEL, 1},

    {"texture", "cB", SAMPLES, 0}, {"textureOffset", "coB", SAMPLES, 0}, {"textureLod textureLodOffset", "clO", SAMPLES, 0},
    {"textureGrad textureGradOffset", "cgO", SAMPLES, 0}, {"textureProj", "cB", PROJECTS, 0},
    {"textureProjOffset", "coB", PROJECTS, 0}, {"textureProjLod textureProjLodOffset", "clO", PROJECTS, 0},
    {"textureProjGrad textureProjGradOffset", "cgO", PROJECTS, 0},
    {"texelFetch texelFetchOffset imageLoad", "cmO", FETCHES, 0}, {"textureGather", "cK", GATHERS, 0},
    {"textureGatherOffset", "coK", GATHERS, 0}, {"textureQueryLod", "c", FINDS_LEVEL, 0},
};
/* clang-format on */

typedef struct Access {
    Place image;
    const Value *sampler;
    Reading reading;
    Id coordinates, depth, channel, bias, level, gradients[2], offset, sample, least_level;
} Access;

static Id load_handle(Writer *writer, Place place)
{
    Id pointer = pointer_to(writer, place);
    return with_uniformity(writer, place,
                           define(&writer->out, SECTION_CODE, SpvOpLoad, place.handle->id, WORDS(pointer)));
}

static Id load_image(Writer *writer, Place place)
{
    Id id = load_handle(writer, place);
    if (place.handle->type->resource.kind != RESOURCE_COMBINED)
        return id;
    return with_uniformity(writer, place,
                           define(&writer->out, SECTION_CODE, SpvOpImage, place.handle->image_id, WORDS(id)));
}

static Id load_sampled_image(Writer *writer, const Access *access)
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

static Words with_operands(Writer *writer, Words head, const Access *access)
{
    bool is_fixed = !access->offset || is_constant(&writer->out, access->offset);
    if (!is_fixed && access->reading != GATHERS)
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

static Term fetch(Writer *writer, Access *access)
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

Term read_texel(Writer *writer, Place texel)
{
    return converted(writer, fetch(writer, &(Access){texel, .reading = FETCHES, .coordinates = texel.texel.id}),
                     texel.type);
}

void write_texel(Writer *writer, Place texel, Term value)
{
    if (texel.handle->format == SpvImageFormatUnknown)
        require(&writer->out, SpvCapabilityStorageImageWriteWithoutFormat);
    Id lanes = converted(writer, value, texel.handle->texel).id;
    emit_statement(writer, SpvOpImageWrite, WORDS(load_image(writer, texel), texel.texel.id, lanes));
}

static Term sample(Writer *writer, Access *access)
{
    const Type *number = vector_of(writer, SCALAR_FLOAT, 1), *texel = access->image.handle->texel;
    bool is_implicit = access->reading != GATHERS && !access->level && !access->gradients[0];
    /* In GLSL, a compute shader with no derivative groups samples the base level. */
    if (is_implicit && !writer->hlsl && !writer->shader->derivative_group && access->reading != FINDS_LEVEL &&
        !access->bias) {
        access->level = number_term(writer, number, 0).id;
        is_implicit = false;
    }
    if (is_implicit)
        require_neighbours(writer);
    Words head = joined(writer->arena, WORDS(load_sampled_image(writer, access), access->coordinates), NO_WORDS);
    if (access->reading == FINDS_LEVEL) {
        require(&writer->out, SpvCapabilityImageQuery);
        return emit(writer, SpvOpImageQueryLod, vector_of(writer, SCALAR_FLOAT, 2), head);
    }
    if (access->depth || access->reading == GATHERS)
        PUSH(writer->arena, head, access->depth ? access->depth : access->channel);
    Words operands = with_operands(writer, head, access);
    if (access->reading == GATHERS)
        return emit(writer, access->depth ? SpvOpImageDrefGather : SpvOpImageGather, texel, operands);
    if (access->depth)
        return emit(writer, is_implicit ? SpvOpImageSampleDrefImplicitLod : SpvOpImageSampleDrefExplicitLod, number,
                    operands);
    return emit(writer, is_implicit ? SpvOpImageSampleImplicitLod : SpvOpImageSampleExplicitLod, texel, operands);
}

static Id take_coordinates(Writer *writer, const Inst *call, size_t index, Access *access)
{
    const Handle *handle = access->image.handle;
    bool has_layer = handle->type->resource.is_arrayed && access->reading != FINDS_LEVEL &&
                     !(handle->type->writable && handle->type->resource.dimension == DIMENSION_CUBE);
    uint32_t lanes = coordinate_lanes(handle->type) + has_layer;
    Term given = operand(writer, call, index);
    Term coordinates =
        converted(writer, given, vector_of(writer, access->reading == FETCHES ? SCALAR_INT : SCALAR_FLOAT, lanes));
    if (access->reading != PROJECTS)
        return coordinates.id;
    Term divisor = converted(writer, part_of(writer, given, given.type->count - 1), coordinates.type);
    return operate2(writer, OP_DIV, coordinates, divisor).id;
}

static Id level_in_coordinates(Writer *writer, const Inst *call, size_t index, const Handle *handle)
{
    uint32_t lane = coordinate_lanes(handle->type) + handle->type->resource.is_arrayed;
    return type_has_levels(handle->type)
               ? part_of(writer, operand_as(writer, call, index, SCALAR_INT, lane + 1), lane).id
               : 0;
}

/* Gives how many of the call's operands the letter took, from `at` on. */
static size_t take_argument(Writer *writer, const Inst *call, size_t at, char letter, Access *access)
{
    const Handle *handle = access->image.handle;
    uint32_t lanes = coordinate_lanes(handle->type);
    switch (letter) {
    case 's': access->sampler = at < call->operands.count ? call->operands.items[at] : NULL; return 1;
    case 'c': access->coordinates = take_coordinates(writer, call, at, access); return 1;
    case 'r': access->depth = operand_as(writer, call, at, SCALAR_FLOAT, 1).id; return 1;
    case 'b': access->bias = operand_as(writer, call, at, SCALAR_FLOAT, 1).id; return 1;
    case 'l': access->level = operand_as(writer, call, at, SCALAR_FLOAT, 1).id; return 1;
    case 'o': access->offset = operand_as(writer, call, at, SCALAR_INT, lanes).id; return 1;
    case 'k': access->channel = operand_as(writer, call, at, SCALAR_INT, 1).id; return 1;
    case 'z': access->level = number_term(writer, vector_of(writer, SCALAR_FLOAT, 1), 0).id; return 0;
    case 'w': access->level = level_in_coordinates(writer, call, at - 1, handle); return 0;
    case 'n':
        require(&writer->out, SpvCapabilityMinLod);
        access->least_level = operand_as(writer, call, at, SCALAR_FLOAT, 1).id;
        return 1;
    case 'g':
        for (size_t i = 0; i < 2; i++)
            access->gradients[i] = operand_as(writer, call, at + i, SCALAR_FLOAT, lanes).id;
        return 2;
    default:
        if (!handle->type->resource.is_multisampled && (!type_has_levels(handle->type) || access->level))
            return 0;
        *(handle->type->resource.is_multisampled ? &access->sample : &access->level) =
            operand_as(writer, call, at, SCALAR_INT, 1).id;
        return 1;
    }
}

static bool write_reading(Writer *writer, const Inst *call, Access access)
{
    size_t row = 0, at = 1;
    while (row < COUNT_OF(readings) && !is_listed(call->callee->stem, readings[row].names))
        row++;
    if (row == COUNT_OF(readings) || access.image.handle->type->resource.is_shadow)
        return false;
    access.reading = readings[row].reading;
    access.channel = access.reading == GATHERS ? uint_id(writer, readings[row].channel) : 0;
    for (const char *letter = readings[row].arguments; *letter; letter++)
        if (islower(*letter) || at < call->operands.count)
            at += take_argument(writer, call, at, (char)tolower(*letter), &access);
    /* Where `Load` can have no offset, the argument in that place is a status. */
    bool has_status = access.offset && (access.image.handle->type->writable ||
                                        access.image.handle->type->resource.dimension == DIMENSION_BUFFER);
    if (at != call->operands.count || has_status)
        return false;
    Term result = access.reading == FETCHES ? fetch(writer, &access) : sample(writer, &access);
    bool picks = access.reading == FINDS_LEVEL && writer->hlsl;
    set_value(writer, call->results.items[0], picks ? part_of(writer, result, readings[row].channel) : result);
    return true;
}

static Term query(Writer *writer, SpvOp op, Place image, Id level)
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
static bool write_dimensions(Writer *writer, const Inst *call, Place image)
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
    Term size =
        query(writer, SpvOpImageQuerySize, image, takes_level ? operand_as(writer, call, 1, SCALAR_INT, 1).id : 0);
    for (uint32_t i = 0; i < sizes; i++)
        set_value(writer, results.items[i], part_of(writer, size, i));
    if (results.count > sizes)
        set_value(writer, LAST(results),
                  query(writer, takes_level ? SpvOpImageQueryLevels : SpvOpImageQuerySamples, image, 0));
    return true;
}

static bool write_use(Writer *writer, const Inst *call, Access access)
{
    const char *name = call->callee->stem;
    Place image = access.image;
    if (is_listed(name, "GetDimensions"))
        return write_dimensions(writer, call, image);
    if (is_listed(name, "textureSize imageSize")) {
        Id level = call->operands.count > 1 ? operand_as(writer, call, 1, SCALAR_INT, 1).id : 0;
        set_value(writer, call->results.items[0], query(writer, SpvOpImageQuerySize, image, level));
    } else if (is_listed(name, "textureQueryLevels textureSamples")) {
        SpvOp op = type_has_levels(image.handle->type) ? SpvOpImageQueryLevels : SpvOpImageQuerySamples;
        set_value(writer, call->results.items[0], query(writer, op, image, 0));
    } else if (is_listed(name, "imageStore")) {
        image.texel = operand(writer, call, 1);
        write_texel(writer, image, operand(writer, call, 2));
    } else {
        return write_reading(writer, call, access);
    }
    return true;
}

bool write_image_call(Writer *writer, const Inst *call)
{
    if (!call->operands.count || call->operands.items[0]->type->kind != TYPE_RESOURCE)
        return false;
    if (call->callee->result->kind == TYPE_RESOURCE) /* `sampler2D(t, s)` is written where it is used */
        return call->operands.count == 2;
    const Value *object = call->operands.items[0];
    const Inst *pair = defined_by(object, OP_CALL);
    if (pair && object->type->resource.is_shadow)
        return false;
    Access access = {place_of(writer, pair ? pair->operands.items[0] : object),
                     .sampler = pair ? pair->operands.items[1] : NULL};
    const Handle *handle = access.image.handle;
    return handle && handle->image_id && write_use(writer, call, access);
}
