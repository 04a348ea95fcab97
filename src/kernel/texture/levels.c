/* The model's choice among the levels of a texture, as Vulkan's section "Scale Factor Operation" has it. */
#include <math.h>

#include "kernel/group/group.h"
#include "kernel/texture/texture.h"

static Value *define_step_x(Texture texture, Value *const *arguments)
{
    return build_screen_derivative(texture.kernels, texture.builder, arguments[0], 0);
}

static Value *define_step_y(Texture texture, Value *const *arguments)
{
    return build_screen_derivative(texture.kernels, texture.builder, arguments[0], 1);
}

/* It is a helper because its backward form is long. */
Value *build_pixel_step(Texture texture, Value *coordinates, int axis)
{
    static const Helper helpers[] = {{"pixel_step_x", NULL, {"coordinates"}, define_step_x, .is_shared = true},
                                     {"pixel_step_y", NULL, {"coordinates"}, define_step_y, .is_shared = true}};
    return name_value(call_helper(texture, &helpers[axis], VALUES(coordinates)),
                      intern(texture.kernels->module->context, axis ? "step_y" : "step_x"), false);
}

/* From how far the coordinates move between neighbouring pixels, in texels. */
static Value *level_from_steps(Texture texture, Value *coordinates, Value *const *steps)
{
    Builder *builder = texture.builder;
    const Type *type = texture.handle->type;
    Value *face = type->resource.dimension == DIMENSION_CUBE ? build_cube_face(texture, coordinates) : NULL;
    Value *size =
        as_scalar(builder, SCALAR_FLOAT, first_lanes(texture, build_extent(texture, NULL), plane_lanes(type)));
    Value *squares[2];
    for (int axis = 0; axis < 2; axis++) {
        Value *step = face ? build_face_step(texture, coordinates, face, steps[axis]) : steps[axis];
        step = as_variable(texture, build2(builder, OP_MUL, step, size), axis ? "texels_y" : "texels_x");
        squares[axis] = build2(builder, OP_DOT, step, step);
    }
    Value *level = build1(builder, OP_LOG2, build2(builder, OP_MAX, squares[0], squares[1]));
    return build2(builder, OP_MUL, number_like(texture, level, 0.5), level);
}

Value *build_level(Texture texture, Value *coordinates, LevelChoice choice)
{
    Builder *builder = texture.builder;
    Value *level = choice.level      ? choice.level
                   : choice.steps[0] ? level_from_steps(texture, coordinates, choice.steps)
                                     : zero(builder->module, scalar_type(texture.kernels, SCALAR_FLOAT));
    if (choice.bias)
        level = build2(builder, OP_ADD, level, choice.bias);
    return choice.least ? build2(builder, OP_MAX, level, choice.least) : level;
}

static Value *last_level(Texture texture)
{
    Value *count = build_level_count(texture);
    return as_variable(texture, build2(texture.builder, OP_SUB, count, number_like(texture, count, 1)), "last");
}

Value *build_clamped_level(Texture texture, Value *level)
{
    Builder *builder = texture.builder;
    level = build3(builder, OP_CLAMP, level, number_like(texture, level, 0),
                   as_scalar(builder, SCALAR_FLOAT, last_level(texture)));
    if (texture.mode.filter != FILTER_TRILINEAR)
        level = build1(builder, OP_CEIL, build2(builder, OP_SUB, level, number_like(texture, level, 0.5)));
    return as_variable(texture, level, "chosen");
}

/* Whether the model can ask for a comparison in a given level. HLSL can from shader model 6.7 on, which a given level
 * in the source shows. */
static bool can_compare_in_levels(Texture texture, LevelChoice choice)
{
    return texture.kernels->is_hlsl ? choice.level != NULL : shadow_takes_level(texture.handle->type);
}

/* The slopes of level 0 would be wrong for any other, so there they are NaN. */
static Value *compare_in_first_level(Texture texture, TexelFootprint footprint, Value *level)
{
    Builder *builder = texture.builder;
    const ResourceType *resource = &texture.handle->type->resource;
    Value *result = build_filtered(texture, footprint);
    if (texture.kernels->options.is_interpreted)
        return result;
    /* GLSL cannot even ask an array of cubes for level 0. */
    if (!texture.kernels->is_hlsl && resource->dimension == DIMENSION_CUBE && resource->is_arrayed)
        level = last_level(texture);
    Value *is_other = build2(builder, OP_GREATER, level, number_like(texture, level, 0));
    Value *factor =
        build3(builder, OP_SELECT, is_other, number_like(texture, result, NAN), number_like(texture, result, 1));
    return build2(builder, OP_MUL, as_variable(texture, factor, "nan_beyond_level_0"), result);
}

static Value *define_sample(Texture texture, Value *const *x)
{
    Builder *builder = texture.builder;
    TexelFootprint footprint = {x[0], x[1], NULL, x[2], x[3]};
    LevelChoice choice = {x[4], {x[5], x[6]}, x[7], x[8]};
    Value *level = build_clamped_level(texture, build_level(texture, footprint.coordinates, choice));
    if (footprint.reference && !can_compare_in_levels(texture, choice))
        return compare_in_first_level(texture, footprint, level);
    Value *below = texture.mode.filter == FILTER_TRILINEAR ? build1(builder, OP_FLOOR, level) : level;
    /* The clamp is for a level that is NaN, as the steps may be where the pixels of a quad part ways. */
    Value *last = last_level(texture);
    footprint.level =
        build3(builder, OP_CLAMP, as_scalar(builder, SCALAR_INT, below), number_like(texture, last, 0), last);
    if (texture.mode.filter != FILTER_TRILINEAR)
        return build_filtered(texture, footprint);
    as_variable(texture, footprint.level, "finer");
    Value *first = build_filtered(texture, footprint);
    Value *next = build2(builder, OP_ADD, footprint.level, number_like(texture, last, 1));
    footprint.level = as_variable(texture, build2(builder, OP_MIN, next, last), "coarser");
    Value *second = build_filtered(texture, footprint);
    return build3(builder, OP_LERP, first, second, build2(builder, OP_SUB, level, below));
}

Value *build_sample(Texture texture, TexelFootprint at, LevelChoice choice)
{
    static const Helper helper = {
        "sample",
        "The texture, filtered and among its levels as its sampler is declared to.",
        {"coordinates", "layer", "offset", "reference", "level", "step_x", "step_y", "bias", "least_level"},
        .define = define_sample};
    bool is_level_0 =
        !choice.steps[0] && !choice.bias && !choice.least && (!choice.level || is_number(choice.level, 0));
    bool has_one_level = !type_has_levels(texture.handle->type) ||
                         (texture.mode.filter != FILTER_TRILINEAR && !can_count_levels(texture.kernels));
    if (is_level_0 || has_one_level)
        return build_filtered(texture, at);
    return call_helper(texture, &helper,
                       VALUES(at.coordinates, at.layer, at.offset, at.reference, choice.level, choice.steps[0],
                              choice.steps[1], choice.bias, choice.least));
}
