/* Gives each lookup that has a sampler the slopes of its model. */
#include "kernel/exposer.h"
#include "kernel/texture/texture.h"

/* One lookup, as its model is built. */
typedef struct Sampling {
    Texture texture;
    Cloner *cloner;
    const Inst *inst;
    Lookup lookup;
    TexelFootprint footprint;
} Sampling;

static Value *part_in(const Sampling *sampling, LookupPart part, Scalar scalar)
{
    return cloned_part(sampling->cloner, part, scalar);
}

static TexelFootprint footprint_of(const Sampling *sampling)
{
    Texture texture = sampling->texture;
    Builder *builder = texture.builder;
    const Lookup *lookup = &sampling->lookup;
    uint32_t axes = coordinate_lanes(texture.handle->type);
    Value *all = part_in(sampling, lookup->coordinates, SCALAR_FLOAT),
          *divisor = part_in(sampling, lookup->divisor, SCALAR_FLOAT);
    TexelFootprint at = {first_lanes(texture, all, axes),
                         all->type->count > axes ? build_part(builder, all, axes) : NULL,
                         .offset = part_in(sampling, lookup->offset, SCALAR_INT),
                         .reference = part_in(sampling, lookup->reference, SCALAR_FLOAT)};
    if (at.offset && is_number(at.offset, 0))
        at.offset = NULL;
    if (divisor)
        at.coordinates = build2(builder, OP_DIV, at.coordinates, divisor);
    if (divisor && at.reference)
        at.reference = build2(builder, OP_DIV, at.reference, divisor);
    return at;
}

static LevelChoice choice_of(const Sampling *sampling)
{
    Kernels *kernels = sampling->texture.kernels;
    const Lookup *lookup = &sampling->lookup;
    LevelChoice choice = {part_in(sampling, lookup->level, SCALAR_FLOAT),
                          .bias = part_in(sampling, lookup->bias, SCALAR_FLOAT),
                          .least = part_in(sampling, lookup->least_level, SCALAR_FLOAT)};
    bool asks_neighbours = !choice.level && !lookup->gradients[0].value && kernels->has_neighbours;
    for (int axis = 0; axis < 2; axis++)
        choice.steps[axis] = asks_neighbours
                                 ? build_pixel_step(sampling->texture, sampling->footprint.coordinates, axis)
                                 : part_in(sampling, lookup->gradients[axis], SCALAR_FLOAT);
    return choice;
}

/* Coordinates that are meant to lie on the very line between two texels miss it by a rounding error. A GPU rounds them
 * back onto it, and a driver for the CPU does not. So the model moves just past the line if the lookup's own result
 * stays the same there. */
static Value *snapped_coordinates(const Sampling *sampling, Value *result)
{
    Texture texture = sampling->texture;
    Builder *builder = texture.builder;
    const Lookup *lookup = &sampling->lookup;
    Dimension dimension = texture.handle->type->resource.dimension;
    Value *coordinates = sampling->footprint.coordinates, *given = cloned(sampling->cloner, lookup->coordinates.value);
    if (dimension == DIMENSION_CUBE || lookup->divisor.value || texture.kernels->options.is_interpreted ||
        given->type->scalar != SCALAR_FLOAT || given->type->count < coordinates->type->count)
        return coordinates;
    Value *step = number_like(texture, coordinates, dimension == DIMENSION_RECT ? 0x1p-9 : 0x1p-21);
    Value *nudged = as_variable(texture, build2(builder, OP_ADD, coordinates, step), "nudged");
    Values operands = cloned_all(sampling->cloner, sampling->inst->operands);
    operands.items[lookup->texture == sampling->inst->operands.items[0] && lookup->sampler ? 2 : 1] =
        build_set_lanes(builder, given, (Lanes){(uint8_t)nudged->type->count, {0, 1, 2}}, nudged);
    Value *there = build_call(builder, sampling->inst->callee, operands).items[0];
    return build3(builder, OP_SELECT, build1(builder, OP_ALL, build2(builder, OP_EQUAL, there, result)), nudged,
                  coordinates);
}

static Value *takes_own_corners(const Sampling *sampling)
{
    Kernels *kernels = sampling->texture.kernels;
    bool does_in_spirv = takes_own_corners_in_spirv(&sampling->lookup);
    if (does_in_spirv || !kernels->options.may_go_to_direct3d)
        return constant_bool(kernels->module, does_in_spirv);
    return build_built_in(sampling->texture.builder, BUILT_IN_IS_DIRECT3D, scalar_type(kernels, SCALAR_BOOL),
                          NO_VALUES);
}

static Value *gather_with_four_offsets(const Sampling *sampling, Value *channel)
{
    Texture texture = sampling->texture;
    Builder *builder = texture.builder;
    Value *const *offsets = sampling->lookup.corner_offsets, *lanes[4], *takes_own = takes_own_corners(sampling);
    TexelFootprint at = sampling->footprint;
    for (uint32_t lane = 0; lane < COUNT_OF(lanes); lane++) {
        at.offset = offsets[lane] ? cloned(sampling->cloner, offsets[lane]) : NULL;
        if (offsets[0]->type->kind == TYPE_ARRAY)
            at.offset = build_part(builder, cloned(sampling->cloner, offsets[0]), lane);
        at.offset = as_scalar(builder, SCALAR_INT, at.offset);
        Value *four = build_gathered(texture, at, channel);
        lanes[lane] = build3(builder, OP_SELECT, takes_own, build_part(builder, four, lane),
                             build_part(builder, four, LANE_OF_FIRST_TEXEL));
    }
    return build_vector(texture, (Values){lanes, COUNT_OF(lanes), 0});
}

static Value *gather_model(const Sampling *sampling)
{
    Value *channel = sampling->footprint.reference ? NULL : part_in(sampling, sampling->lookup.component, SCALAR_INT);
    const Value *known = channel ? constant_of(channel) : NULL;
    /* The texture's type has no such channel, so neither has its twin. */
    if (known && known->number.integer >= wide_texel(sampling->texture)->count)
        return zero(sampling->texture.kernels->module, sampling->inst->results.items[0]->type);
    if (known && !known->number.integer)
        channel = NULL;
    return sampling->lookup.corner_offsets[0] ? gather_with_four_offsets(sampling, channel)
                                              : build_gathered(sampling->texture, sampling->footprint, channel);
}

/* The level that would be taken, and the level before it is clamped; or one of them. */
static Value *level_model(const Sampling *sampling)
{
    Texture texture = sampling->texture;
    Value *level = build_level(texture, sampling->footprint.coordinates, choice_of(sampling));
    Value *both = build_vector(texture, VALUES(build_clamped_level(texture, level), level));
    const Value *component = sampling->lookup.component.value;
    return component ? build_part(texture.builder, both, (uint32_t)component->number.integer) : both;
}

/* `result` is that of the lookup itself. */
static Value *build_model(Sampling *sampling, Value *result)
{
    BuiltIn built_in = sampling->lookup.built_in;
    TexelFootprint *at = &sampling->footprint;
    *at = footprint_of(sampling);
    if (built_in == BUILT_IN_FIND_LEVEL)
        return level_model(sampling);
    bool gathers = built_in == BUILT_IN_GATHER;
    LevelChoice choice = gathers ? (LevelChoice){0} : choice_of(sampling);
    if ((gathers || sampling->texture.mode.filter == FILTER_NEAREST) && !at->reference &&
        twin_of_texture(sampling->texture))
        at->coordinates = snapped_coordinates(sampling, result);
    return gathers ? gather_model(sampling) : build_sample(sampling->texture, *at, choice);
}

static Texture texture_for(Exposer *exposer, const Inst *inst, const Lookup *lookup)
{
    Kernels *kernels = exposer->kernels;
    Texture texture = cloned_texture(kernels, &exposer->cloner, inst->operands.items[0]);
    texture.mode = mode_of_lookup(kernels->module, lookup);
    /* A gather is flat in its coordinates, so only a twin needs its mode. */
    bool is_flat = lookup->built_in == BUILT_IN_GATHER && (lookup->reference.value || !twin_of_texture(texture));
    if (is_flat && !texture.mode.filter)
        texture.mode = (SamplerMode){FILTER_BILINEAR, ADDRESS_CLAMP};
    bool asks_sampler = lookup->reference.value || texture.handle->type->resource.dimension == DIMENSION_CUBE ||
                        texture.mode.address == ADDRESS_BORDER;
    if (kernels->is_hlsl && asks_sampler)
        texture.sampler = cloned(&exposer->cloner, lookup->sampler);
    return texture;
}

bool expose_sample(Exposer *exposer, Inst *inst)
{
    Kernels *kernels = exposer->kernels;
    Cloner *cloner = &exposer->cloner;
    Builder *builder = cloner->builder;
    Lookup lookup = lookup_of(kernels->module, inst);
    if (built_in_info(lookup.built_in)->rule != RULE_SAMPLE || !type_is_float(inst->results.items[0]->type) ||
        kernels->module->cannot_measure_textures)
        return false;
    Sampling sampling = {texture_for(exposer, inst, &lookup), cloner, inst, .lookup = lookup};
    if (!sampling.texture.mode.filter)
        return false;
    clone_inst(cloner, inst);
    Value *result = cloned(cloner, inst->results.items[0]);
    Value *model = build_convert(builder, result->type, build_model(&sampling, result));
    if (!kernels->options.is_interpreted) {
        name_value(model, intern(kernels->module->context, "filtered"), false);
        model = build_relabelled(kernels, builder, result, model);
    }
    bind_value(cloner, inst->results.items[0], model);
    return true;
}
