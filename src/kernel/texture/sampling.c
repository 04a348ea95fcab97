/* Filtering, written out as a function of texel loads. Differentiating that gives the gradients of the texels, of the
 * coordinates and of the level alike. */
#include "base/key.h"
#include "kernel/group/group.h"
#include "kernel/texture/texels.h"
#include "opt/simplify.h"

typedef struct Sampler {
    Kernels *kernels;
    Builder *builder;
    Texture texture;
    const SamplerMode *mode;
} Sampler;

static Value *named(const Sampler *sampler, Value *value, const char *name)
{
    return name_value(value, intern(sampler->kernels->module->context, name), true);
}

/* Never negative, which `%` would be. */
static Value *remainder_of(Builder *builder, Value *position, Value *period)
{
    Value *real = as_scalar(builder, SCALAR_FLOAT, position);
    real = build2(builder, OP_ADD, real, constant(builder->module, real->type, 0.5));
    Value *turns = build1(builder, OP_FLOOR, build2(builder, OP_DIV, real, as_scalar(builder, SCALAR_FLOAT, period)));
    return build2(builder, OP_SUB, position, build2(builder, OP_MUL, as_scalar(builder, SCALAR_INT, turns), period));
}

static Value *wrapped(const Sampler *sampler, Value *position, Value *size)
{
    Builder *builder = sampler->builder;
    Value *one = constant(builder->module, size->type, 1);
    if (sampler->mode->address == ADDRESS_REPEAT)
        return remainder_of(builder, position, size);
    if (sampler->mode->address != ADDRESS_MIRROR)
        return build3(builder, OP_CLAMP, position, zero(builder->module, size->type),
                      build2(builder, OP_SUB, size, one));
    Value *period = build2(builder, OP_ADD, size, size), *phase = remainder_of(builder, position, period);
    return build2(builder, OP_MIN, phase, build2(builder, OP_SUB, build2(builder, OP_SUB, period, one), phase));
}

/* The texel whose place along each axis is that of `sides[bit of corner]`. */
static Value *corner_texel(const Sampler *sampler, Value *const *sides, Value *const *inside, unsigned corner,
                           Value *level)
{
    Builder *builder = sampler->builder;
    Value *lanes[3] = {0}, *is_inside = constant_bool(builder->module, true);
    for (uint32_t axis = 0; axis < sampler->texture.dimensions; axis++) {
        unsigned side = corner >> axis & 1;
        lanes[axis] = build_part(builder, inside[side], axis);
        if (sampler->mode->address == ADDRESS_BORDER)
            is_inside = build2(builder, OP_AND, is_inside,
                               build2(builder, OP_EQUAL, lanes[axis], build_part(builder, sides[side], axis)));
    }
    Value *position = build_construct(builder, sides[0]->type, (Values){lanes, sampler->texture.dimensions, 0});
    Value *texel = build_fetch(sampler->kernels, builder, sampler->texture, position, level);
    name_value(texel, intern_format(builder->module->context, "texel_%u", corner), true);
    return build3(builder, OP_SELECT, is_inside, texel, zero(builder->module, texel->type));
}

static Value *filter_level(const Sampler *sampler, Value *coordinates, Value *level)
{
    Builder *builder = sampler->builder;
    bool blends = sampler->mode->filter != FILTER_NEAREST;
    Value *size = build_texture_size(sampler->kernels, builder, sampler->texture, level);
    Value *position = build2(builder, OP_MUL, coordinates, as_scalar(builder, SCALAR_FLOAT, size));
    position =
        named(sampler, build2(builder, OP_SUB, position, constant(builder->module, position->type, blends ? 0.5 : 0)),
              "position");
    Value *below = build1(builder, OP_FLOOR, position), *sides[2] = {as_scalar(builder, SCALAR_INT, below)}, *inside[2],
          *texels[8] = {0};
    sides[1] = build2(builder, OP_ADD, sides[0], constant(builder->module, size->type, 1));
    for (int side = 0; side < 2; side++)
        inside[side] = named(sampler, wrapped(sampler, sides[side], size), side ? "high" : "low");
    size_t corners = blends ? 1U << sampler->texture.dimensions : 1;
    for (unsigned corner = 0; corner < corners; corner++)
        texels[corner] = corner_texel(sampler, sides, inside, corner, level);
    Value *weight = named(sampler, build2(builder, OP_SUB, position, below), "weight");
    for (uint32_t axis = 0; corners /= 2; axis++)
        for (size_t i = 0; i < corners; i++)
            texels[i] = build3(builder, OP_LERP, texels[2 * i], texels[2 * i + 1],
                               as_scalar(builder, texels[0]->type->scalar, build_part(builder, weight, axis)));
    return texels[0];
}

static Function *level_function(Kernels *kernels, Texture texture, Value *coordinates)
{
    Module *module = kernels->module;
    Key key = KEY(module->context, texture.global, texture.sampler);
    Function *function = map_get(&kernels->made, key);
    if (function)
        return function;
    Builder builder;
    function = open_function(kernels, &builder, format_string(kernels->arena, "sample_%s", texture.global->stem),
                             texture.texel, VALUES(coordinates, constant_int(module, 0)));
    function->span = builder.span = texture.global->span;
    function->output.site = texture.global->site;
    function->output.comment = format_string(kernels->arena, "One level of %s, filtered as %s is declared to.",
                                             texture.global->stem, texture.sampler->stem);
    FOR_EACH (i, function->params)
        function->body->params.items[i]->name = function->params.items[i].name =
            intern(module->context, i ? "level" : "coordinates");
    Value *texel = filter_level(&(Sampler){kernels, &builder, texture, &texture.sampler->memory->mode},
                                function->body->params.items[0], function->body->params.items[1]);
    PUSH(module->arena, function->body->yields, texel);
    simplify(module, function, "filtering");
    map_put(&kernels->made, key, function);
    leave_out(&kernels->exposing, function);
    return function;
}

/* From how far the coordinates move between neighbours, in texels. */
static Value *level_from_steps(const Sampler *sampler, Value *const *steps)
{
    Builder *builder = sampler->builder;
    Value *size =
        as_scalar(builder, SCALAR_FLOAT,
                  build_texture_size(sampler->kernels, builder, sampler->texture, constant_int(builder->module, 0)));
    Value *squares[2];
    for (int axis = 0; axis < 2; axis++) {
        Value *step = build2(builder, OP_MUL, steps[axis], size);
        squares[axis] = build2(builder, OP_DOT, step, step);
    }
    Value *level = build1(builder, OP_LOG2, build2(builder, OP_MAX, squares[0], squares[1]));
    return build2(builder, OP_MUL, constant(builder->module, level->type, 0.5), level);
}

static Value *filter(const Sampler *sampler, Value *coordinates, Value *level)
{
    Builder *builder = sampler->builder;
    Module *module = builder->module;
    Function *function = level_function(sampler->kernels, sampler->texture, coordinates);
    bool has_one_level = sampler->mode->filter != FILTER_TRILINEAR && !can_count_levels(sampler->kernels);
    if (is_number(level, 0) || has_one_level)
        return build_call(builder, function, VALUES(coordinates, constant_int(module, 0))).items[0];
    Value *last = build2(builder, OP_SUB, build_level_count(sampler->kernels, builder, sampler->texture),
                         constant_int(module, 1));
    level = named(sampler,
                  build3(builder, OP_CLAMP, level, zero(module, level->type), as_scalar(builder, SCALAR_FLOAT, last)),
                  "level");
    if (sampler->mode->filter != FILTER_TRILINEAR) {
        Value *nearest = build1(builder, OP_CEIL, build2(builder, OP_SUB, level, constant(module, level->type, 0.5)));
        return build_call(builder, function, VALUES(coordinates, as_scalar(builder, SCALAR_INT, nearest))).items[0];
    }
    Value *below = build1(builder, OP_FLOOR, level), *finer = as_scalar(builder, SCALAR_INT, below);
    Value *coarser = build2(builder, OP_MIN, build2(builder, OP_ADD, finer, constant_int(module, 1)), last);
    Value *first = build_call(builder, function, VALUES(coordinates, finer)).items[0];
    Value *second = build_call(builder, function, VALUES(coordinates, coarser)).items[0];
    return build3(builder, OP_LERP, first, second,
                  as_scalar(builder, first->type->scalar, build2(builder, OP_SUB, level, below)));
}

static bool is_plain(const Lookup *lookup)
{
    return !lookup->divisor.value && !lookup->reference.value && !lookup->offset.value && !lookup->least_level.value &&
           !lookup->has_status;
}

bool expose_sample(Exposer *exposer, const Inst *inst)
{
    Kernels *kernels = exposer->kernels;
    Cloner *cloner = &exposer->cloner;
    Builder *builder = cloner->builder;
    Lookup lookup = lookup_of(kernels->module, inst);
    if (built_in_info(lookup.built_in)->rule != RULE_SAMPLE || !is_plain(&lookup))
        return false;
    Texture texture = texture_of(kernels, lookup.texture);
    if (lookup.sampler)
        texture.sampler = access_of(kernels->arena, lookup.sampler).global;
    if (!texture.global || !texture.sampler || !texture.sampler->memory || !texture.sampler->memory->mode.filter)
        return false;
    Sampler sampler = {kernels, builder, texture, &texture.sampler->memory->mode};
    Value *coordinates = cloned_part(cloner, lookup.coordinates, SCALAR_FLOAT);
    Value *bias = cloned_part(cloner, lookup.bias, SCALAR_FLOAT);
    Value *level = cloned_part(cloner, lookup.level, SCALAR_FLOAT), *steps[2];
    bool has_steps = lookup.gradients[0].value;
    if (!level && !has_steps && !kernels->has_neighbours)
        level = zero(kernels->module, scalar_type(kernels, SCALAR_FLOAT));
    for (int axis = 0; axis < 2 && !level; axis++)
        steps[axis] = has_steps ? cloned_part(cloner, lookup.gradients[axis], SCALAR_FLOAT)
                                : build_screen_derivative(kernels, builder, coordinates, axis);
    if (!level)
        level = level_from_steps(&sampler, steps);
    bind_value(cloner, inst->results.items[0],
               filter(&sampler, coordinates, bias ? build2(builder, OP_ADD, level, bias) : level));
    return true;
}
