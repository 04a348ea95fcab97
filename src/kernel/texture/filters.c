/* The model of one level: which texels lie around the coordinates, and how they are blended.
 *
 * Neither language can fetch from a cube or through a shadow sampler, and only the host knows how a sampler compares.
 * There the model asks the sampler for the centre of each texel. It likewise asks for the colour of a border. */
#include "kernel/texture/texture.h"

enum { MOST_CORNERS = 8 };

static const ResourceType *resource_of(Texture texture)
{
    return &texture.handle->type->resource;
}

static bool is_cube(Texture texture)
{
    return resource_of(texture)->dimension == DIMENSION_CUBE;
}

/* In floats. A rectangle's coordinates count texels. */
static Value *texels_per_unit(Texture texture, Value *level)
{
    Value *size = first_lanes(texture, build_extent(texture, level), plane_lanes(texture.handle->type));
    size = as_scalar(texture.builder, SCALAR_FLOAT, size);
    return resource_of(texture)->dimension == DIMENSION_RECT ? number_like(texture, size, 1) : size;
}

/* What the sampler itself gives at those coordinates. Of a comparison, 0 or 1. */
static Value *ask_sampler(Texture texture, TexelFootprint at)
{
    Builder *builder = texture.builder;
    Module *module = builder->module;
    const Type *real = scalar_type(texture.kernels, SCALAR_FLOAT);
    Value *layer = at.layer ? as_scalar(builder, SCALAR_FLOAT, at.layer) : NULL;
    Values all = VALUES(texture.handle, texture.sampler, build_vector(texture, VALUES(at.coordinates, layer)),
                        at.level ? as_scalar(builder, SCALAR_FLOAT, at.level) : zero(module, real), at.reference);
    Values operands = {0};
    FOR_EACH (i, all)
        if (all.items[i])
            PUSH(texture.kernels->arena, operands, all.items[i]);
    Value *answer =
        build_built_in(builder, BUILT_IN_SAMPLE_LEVEL, at.reference ? real : resource_of(texture)->texel, operands);
    if (at.reference)
        answer = build2(builder, OP_GREATER, answer, constant(module, real, 0.5));
    return as_scalar(builder, SCALAR_FLOAT, answer);
}

/* Its position has no layer. That of a cube has its face. */
static Value *define_texel(Texture texture, Value *const *arguments)
{
    Builder *builder = texture.builder;
    Module *module = builder->module;
    Value *position = arguments[0], *layer = arguments[1], *level = arguments[2], *start = arguments[3];
    Value *reference = arguments[4], *texel = NULL;
    if (is_cube(texture)) {
        Value *direction =
            build_cube_direction(texture, position, build_part(builder, build_extent(texture, level), 0));
        texel = ask_sampler(texture, (TexelFootprint){direction, layer, level, .reference = reference});
        Value *faces_before = layer ? build2(builder, OP_MUL, constant_int(module, 6), layer) : constant_int(module, 0);
        layer = build2(builder, OP_ADD, faces_before, build_part(builder, position, 2));
        position = first_lanes(texture, position, 2);
    } else if (reference) {
        Value *centre = as_scalar(builder, SCALAR_FLOAT, position);
        centre = build2(builder, OP_ADD, centre, number_like(texture, centre, 0.5));
        centre = build2(builder, OP_DIV, centre, texels_per_unit(texture, level));
        texel = ask_sampler(texture, (TexelFootprint){centre, layer, level, .reference = reference});
    }
    position = build_vector(texture, VALUES(position, layer));
    if (!texel)
        texel = as_scalar(builder, SCALAR_FLOAT,
                          build_built_in(builder, BUILT_IN_FETCH, resource_of(texture)->texel,
                                         VALUES(texture.handle, position, level ? level : constant_int(module, 0))));
    if (reference || !twin_of_texture(texture))
        return texel;
    Value *number = build_number_in_level(texture, (Texel){position, .level = level});
    number = as_variable(texture, start ? build2(builder, OP_ADD, start, number) : number, "number");
    return build2(builder, OP_ADD, texel, build_twin_term(texture, number));
}

static const Helper TEXEL = {
    "texel_of", NULL, {"position", "layer", "level", "level_start", "reference"}, .define = define_texel};

/* Never negative, which `%` would be. */
static Value *remainder_of(Texture texture, Value *position, Value *period)
{
    Builder *builder = texture.builder;
    Value *real = as_scalar(builder, SCALAR_FLOAT, position);
    real = build2(builder, OP_ADD, real, number_like(texture, real, 0.5));
    Value *turns = build1(builder, OP_FLOOR, build2(builder, OP_DIV, real, as_scalar(builder, SCALAR_FLOAT, period)));
    return build2(builder, OP_SUB, position, build2(builder, OP_MUL, as_scalar(builder, SCALAR_INT, turns), period));
}

static Value *clamped(Texture texture, Value *position, Value *size)
{
    return build3(texture.builder, OP_CLAMP, position, number_like(texture, size, 0),
                  build2(texture.builder, OP_SUB, size, number_like(texture, size, 1)));
}

/* These two end in a clamp, which keeps a coordinate that is huge or NaN within the twin. */
static Value *define_repeated(Texture texture, Value *const *arguments)
{
    return clamped(texture, remainder_of(texture, arguments[0], arguments[1]), arguments[1]);
}

static Value *define_mirrored(Texture texture, Value *const *arguments)
{
    Builder *builder = texture.builder;
    Value *size = arguments[1], *period = as_variable(texture, build2(builder, OP_ADD, size, size), "period");
    Value *phase = as_variable(texture, remainder_of(texture, arguments[0], period), "phase");
    Value *last = build2(builder, OP_SUB, period, number_like(texture, period, 1));
    return clamped(texture, build2(builder, OP_MIN, phase, build2(builder, OP_SUB, last, phase)), size);
}

static Value *wrapped(Texture texture, Value *position, Value *size)
{
    static const Helper repeated = {"repeated", NULL, {"position", "size"}, define_repeated, .is_shared = true};
    static const Helper mirrored = {"mirrored", NULL, {"position", "size"}, define_mirrored, .is_shared = true};
    AddressMode address = is_cube(texture) ? ADDRESS_CLAMP : texture.mode.address;
    if (address == ADDRESS_REPEAT || address == ADDRESS_MIRROR)
        return call_helper(texture, address == ADDRESS_REPEAT ? &repeated : &mirrored, VALUES(position, size));
    return clamped(texture, position, size);
}

/* The texels around the coordinates. Bit k of a corner's number says which side along axis k it is on. */
typedef struct Corners {
    Texture texture;
    TexelFootprint footprint;
    uint32_t axes, count;
    Value *size, *face, *level_start;
    Value *sides[2], *inside[2]; /* the lowest and the highest position, before and after the address mode */
    Value *weights;              /* of the higher sides */
    Value *texels[MOST_CORNERS];
} Corners;

static Value *corner_among(const Corners *corners, Value *const *sides, uint32_t corner)
{
    Value *lanes[3] = {0};
    for (uint32_t axis = 0; axis < corners->axes; axis++)
        lanes[axis] = build_part(corners->texture.builder, sides[corner >> axis & 1], axis);
    return build_vector(corners->texture, (Values){lanes, corners->axes, 0});
}

/* For each axis. */
static Value *is_outside(const Corners *corners, uint32_t corner)
{
    Value *position = corner_among(corners, corners->sides, corner);
    return build2(corners->texture.builder, OP_NOT_EQUAL, position, corner_among(corners, corners->inside, corner));
}

static Value *corner_texel(const Corners *corners, uint32_t corner)
{
    Texture texture = corners->texture;
    const TexelFootprint *at = &corners->footprint;
    /* A sampler that is asked applies its own address mode. */
    bool is_wrapped = is_cube(texture) ? corners->count == 1 : !at->reference;
    Value *position = corner_among(corners, is_wrapped ? corners->inside : corners->sides, corner);
    if (is_cube(texture))
        position = is_wrapped ? build_vector(texture, VALUES(position, corners->face))
                              : build_across_edge(texture, position, corners->face,
                                                  build_part(texture.builder, corners->size, 0));
    texture.mode = (SamplerMode){0};
    Value *texel =
        call_helper(texture, &TEXEL, VALUES(position, at->layer, at->level, corners->level_start, at->reference));
    return as_variable(texture, texel, format_string(texture.kernels->arena, "texel_%u", corner));
}

static void replace_by_border(Corners *corners)
{
    Texture texture = corners->texture;
    Builder *builder = texture.builder;
    Value *far_outside = number_like(texture, corners->footprint.coordinates, -2);
    Value *border = as_variable(
        texture, ask_sampler(texture, (TexelFootprint){far_outside, .layer = corners->footprint.layer}), "border");
    for (uint32_t corner = 0; corner < corners->count; corner++)
        corners->texels[corner] = build3(builder, OP_SELECT, build1(builder, OP_ANY, is_outside(corners, corner)),
                                         border, corners->texels[corner]);
}

/* 1 for each of the four that lies beyond a corner of the cube, and else 0. Only three texels meet there, and their
 * mean stands for the fourth. */
static Value *missing_corners(const Corners *corners, const uint32_t *order)
{
    Texture texture = corners->texture;
    Value *lanes[4];
    for (size_t i = 0; i < COUNT_OF(lanes); i++)
        lanes[i] = build1(texture.builder, OP_ALL, is_outside(corners, order[i]));
    Value *missing = build_vector(texture, (Values){lanes, COUNT_OF(lanes), 0});
    return as_variable(texture, as_scalar(texture.builder, SCALAR_FLOAT, missing), "missing");
}

static void find_sides(Corners *corners, bool blends)
{
    Texture texture = corners->texture;
    Builder *builder = texture.builder;
    TexelFootprint at = corners->footprint;
    Value *position = corners->face ? build_face_coordinates(texture, at.coordinates, corners->face) : at.coordinates;
    position = build2(builder, OP_MUL, position, texels_per_unit(texture, at.level));
    position = as_variable(texture, build2(builder, OP_SUB, position, number_like(texture, position, blends ? 0.5 : 0)),
                           "position");
    Value *below = build1(builder, OP_FLOOR, position), *low = as_scalar(builder, SCALAR_INT, below);
    corners->weights = as_variable(texture, build2(builder, OP_SUB, position, below), "weight");
    corners->sides[0] = as_variable(texture, at.offset ? build2(builder, OP_ADD, low, at.offset) : low, "below");
    corners->sides[1] = build2(builder, OP_ADD, corners->sides[0], number_like(texture, low, 1));
    for (int side = 0; side < 2; side++)
        corners->inside[side] =
            as_variable(texture, wrapped(texture, corners->sides[side], corners->size), side ? "high" : "low");
}

/* A layer is rounded to the nearest, and is never outside. */
static Value *layer_number(Texture texture, Value *layer)
{
    Builder *builder = texture.builder;
    const Type *type = texture.handle->type;
    Value *size =
        build_built_in(builder, BUILT_IN_TEXTURE_SIZE,
                       type_vector(builder->module->types, SCALAR_INT, size_lanes(type)), VALUES(texture.handle));
    /* HLSL's `round` is GLSL's `roundEven`. */
    Value *nearest = build1(builder, texture.kernels->is_hlsl ? OP_ROUND : OP_ROUND_EVEN, layer);
    Value *layers = build_part(builder, size, plane_lanes(type));
    return as_variable(texture, clamped(texture, as_scalar(builder, SCALAR_INT, nearest), layers), "layer_number");
}

static Corners find_corners(Texture texture, TexelFootprint footprint, bool blends)
{
    uint32_t axes = plane_lanes(texture.handle->type);
    if (footprint.layer)
        footprint.layer = layer_number(texture, footprint.layer);
    Corners corners = {texture, footprint, axes, blends ? 1U << axes : 1,
                       .size = first_lanes(texture, build_extent(texture, footprint.level), axes)};
    if (is_cube(texture))
        corners.face = build_cube_face(texture, footprint.coordinates);
    if (footprint.level && !footprint.reference && twin_of_texture(texture))
        corners.level_start = build_level_start(texture, footprint.level);
    find_sides(&corners, blends);
    for (uint32_t corner = 0; corner < corners.count; corner++)
        corners.texels[corner] = corner_texel(&corners, corner);
    if (!is_cube(texture) && !footprint.reference && texture.mode.address == ADDRESS_BORDER)
        replace_by_border(&corners);
    return corners;
}

static TexelFootprint footprint_in(Value *const *arguments)
{
    return (TexelFootprint){arguments[0], arguments[1], arguments[2], arguments[3], arguments[4]};
}

static Value *blend_on_cube(const Corners *corners)
{
    Texture texture = corners->texture;
    Builder *builder = texture.builder;
    Value *higher = corners->weights, *lower = build2(builder, OP_SUB, number_like(texture, higher, 1), higher);
    Value *both = as_variable(texture, build_vector(texture, VALUES(lower, higher)), "sides");
    Value *shares = build2(builder, OP_MUL, build_swizzle(builder, both, (Lanes){4, {0, 2, 0, 2}}),
                           build_swizzle(builder, both, (Lanes){4, {1, 1, 3, 3}}));
    Value *missing = missing_corners(corners, (uint32_t[]){0, 1, 2, 3});
    Value *spare = build2(builder, OP_DOT, as_variable(texture, shares, "plain_shares"), missing);
    spare = as_variable(texture, build2(builder, OP_DIV, spare, number_like(texture, spare, 3)), "spare");
    Value *present = build2(builder, OP_SUB, number_like(texture, missing, 1), missing);
    shares = as_variable(texture, build2(builder, OP_MUL, present, build2(builder, OP_ADD, shares, spare)), "shares");
    Value *sum = NULL;
    for (uint32_t corner = 0; corner < corners->count; corner++) {
        Value *term = build2(builder, OP_MUL, build_part(builder, shares, corner), corners->texels[corner]);
        sum = sum ? build2(builder, OP_ADD, sum, term) : term;
    }
    return sum;
}

static Value *define_filtered(Texture texture, Value *const *arguments)
{
    Builder *builder = texture.builder;
    Corners corners = find_corners(texture, footprint_in(arguments), texture.mode.filter != FILTER_NEAREST);
    if (is_cube(texture) && corners.count > 1)
        return blend_on_cube(&corners);
    Value **texels = corners.texels;
    for (uint32_t axis = 0, count = corners.count; count /= 2; axis++)
        for (size_t i = 0; i < count; i++)
            texels[i] =
                build3(builder, OP_LERP, texels[2 * i], texels[2 * i + 1], build_part(builder, corners.weights, axis));
    return texels[0];
}

Value *build_filtered(Texture texture, TexelFootprint at)
{
    static const Helper helper = {"filter",
                                  "One level of the texture, filtered as its sampler is declared to.",
                                  {"coordinates", "layer", "level", "offset", "reference"},
                                  .define = define_filtered};
    return call_helper(texture, &helper, VALUES(at.coordinates, at.layer, at.level, at.offset, at.reference));
}

static Value *with_cube_corner(Texture texture, Value *four, Value *missing)
{
    Builder *builder = texture.builder;
    Value *present = build2(builder, OP_SUB, number_like(texture, missing, 1), missing);
    Value *sum = build2(builder, OP_DOT, as_variable(texture, four, "four"), present);
    return build3(builder, OP_LERP, four, build2(builder, OP_DIV, sum, number_like(texture, sum, 3)), missing);
}

static Value *define_gathered(Texture texture, Value *const *arguments)
{
    static const uint32_t order[] = {2, 3, 1, 0};
    Corners corners = find_corners(texture, footprint_in(arguments), true);
    Value *lanes[4];
    for (size_t i = 0; i < COUNT_OF(order); i++) {
        Value *texel = corners.texels[order[i]];
        lanes[i] = arguments[5] ? build_extract(texture.builder, texel, VALUES(arguments[5]))
                                : build_part(texture.builder, texel, 0);
    }
    Value *four = build_vector(texture, (Values){lanes, COUNT_OF(lanes), 0});
    return is_cube(texture) ? with_cube_corner(texture, four, missing_corners(&corners, order)) : four;
}

Value *build_gathered(Texture texture, TexelFootprint at, Value *channel)
{
    static const Helper helper = {"gather",
                                  "One channel of the four texels around the coordinates.",
                                  {"coordinates", "layer", "level", "offset", "reference", "channel"},
                                  .define = define_gathered};
    texture.mode.filter = FILTER_BILINEAR;
    return call_helper(texture, &helper, VALUES(at.coordinates, at.layer, NULL, at.offset, at.reference, channel));
}
