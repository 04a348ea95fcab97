/* The sizes of a texture, and where each texel lies in its twin: sample by sample, row by row, layer after layer, and
 * then level after level. */
#include "kernel/texture/texture.h"

enum { CUBE_FACES = 6 };

uint32_t plane_lanes(const Type *type)
{
    return size_lanes(type) - type->resource.is_arrayed;
}

static Value *hinted(Texture texture, Value *value, const char *name)
{
    return name_value(value, intern(texture.kernels->module->context, name), false);
}

static Value *ask_for(Texture texture, BuiltIn built_in, uint32_t lanes)
{
    return build_built_in(texture.builder, built_in, type_vector(texture.kernels->module->types, SCALAR_INT, lanes),
                          VALUES(texture.handle));
}

Value *build_extent(Texture texture, Value *level)
{
    Builder *builder = texture.builder;
    Module *module = builder->module;
    const Type *type = texture.handle->type;
    bool is_cube = type->resource.dimension == DIMENSION_CUBE;
    Value *size = hinted(texture, ask_for(texture, BUILT_IN_TEXTURE_SIZE, size_lanes(type)), "size");
    if (!level && !is_cube)
        return size;
    Value *plane = first_lanes(texture, size, plane_lanes(type));
    Value *layers = type->resource.is_arrayed ? build_part(builder, size, plane_lanes(type)) : NULL;
    if (level)
        plane = build2(builder, OP_MAX, build2(builder, OP_SHIFT_RIGHT, plane, level), constant_int(module, 1));
    if (is_cube)
        layers = build2(builder, OP_MUL, constant_int(module, CUBE_FACES), layers ? layers : constant_int(module, 1));
    return hinted(texture, build_vector(texture, VALUES(plane, layers)), "extent");
}

bool can_count_levels(const Kernels *kernels)
{
    Dialect dialect = kernels->dialect;
    return kernels->is_hlsl || !dialect.version || (!dialect.es && dialect.version >= 430);
}

static Value *count_of_all_levels(Texture texture)
{
    Builder *builder = texture.builder;
    Value *size = build_extent(texture, NULL), *longest = build_part(builder, size, 0);
    for (uint32_t axis = 1; axis < plane_lanes(texture.handle->type); axis++)
        longest = build2(builder, OP_MAX, longest, build_part(builder, size, axis));
    longest = as_scalar(builder, SCALAR_FLOAT, longest);
    Value *halvings = build1(builder, OP_LOG2, build2(builder, OP_ADD, longest, number_like(texture, longest, 0.5)));
    return build2(builder, OP_ADD, as_scalar(builder, SCALAR_INT, halvings), constant_int(builder->module, 1));
}

Value *build_level_count(Texture texture)
{
    return can_count_levels(texture.kernels) ? ask_for(texture, BUILT_IN_LEVEL_COUNT, 1) : count_of_all_levels(texture);
}

static Value *define_level_start(Texture texture, Value *const *arguments)
{
    Builder *builder = texture.builder;
    Module *module = builder->module;
    build_extent(texture, NULL); /* so that the size is asked for once, before the loop */
    Inst *loop = build_loop(builder, constant_int(module, 0), (Counter){OP_LESS, 1}, arguments[0]);
    Value *sum = as_variable(texture, add_carried(module, loop, constant_int(module, 0)), "start");
    builder_enter(builder, loop->regions[0]);
    Value *extent = build_extent(texture, loop->regions[0]->params.items[0]), *count = build_part(builder, extent, 0);
    for (uint32_t lane = 1; lane < extent->type->count; lane++)
        count = build2(builder, OP_MUL, count, build_part(builder, extent, lane));
    set_next(sum, build2(builder, OP_ADD, sum, count));
    builder_leave(builder);
    return carried_result(sum);
}

Value *build_level_start(Texture texture, Value *level)
{
    static const Helper helper = {
        "level_start_in", "How many texels come before that level.", {"level"}, .define = define_level_start};
    Texture plain = {texture.kernels, texture.builder, .handle = texture.handle};
    return level ? hinted(texture, call_helper(plain, &helper, VALUES(level)), "level_start")
                 : constant_int(texture.kernels->module, 0);
}

Value *build_number_in_level(Texture texture, Texel texel)
{
    Builder *builder = texture.builder;
    Value *extent = build_extent(texture, texel.level);
    uint32_t axis = extent->type->count - 1;
    Value *number = build_part(builder, texel.position, axis);
    while (axis--)
        number = build2(builder, OP_ADD, build2(builder, OP_MUL, number, build_part(builder, extent, axis)),
                        build_part(builder, texel.position, axis));
    if (texture.handle->type->resource.is_multisampled)
        number = build2(builder, OP_MUL, number, ask_for(texture, BUILT_IN_SAMPLE_COUNT, 1));
    return texel.sample ? build2(builder, OP_ADD, number, texel.sample) : number;
}

Value *build_texel_number(Texture texture, Texel texel)
{
    Value *number = build_number_in_level(texture, texel);
    return hinted(texture, build2(texture.builder, OP_ADD, number, build_level_start(texture, texel.level)), "texel");
}

/* Whether it is from 0 to one less than `count`, in every lane. */
static Value *is_below(Builder *builder, Value *value, Value *count)
{
    value = as_scalar(builder, SCALAR_UINT, value);
    return build1(builder, OP_ALL, build2(builder, OP_LESS, value, as_scalar(builder, SCALAR_UINT, count)));
}

Value *build_texel_exists(Texture texture, Texel texel)
{
    Builder *builder = texture.builder;
    Value *exists = is_below(builder, texel.position, build_extent(texture, texel.level));
    if (texel.level)
        exists = build2(builder, OP_AND, exists, is_below(builder, texel.level, build_level_count(texture)));
    if (texel.sample)
        exists = build2(builder, OP_AND, exists,
                        is_below(builder, texel.sample, ask_for(texture, BUILT_IN_SAMPLE_COUNT, 1)));
    return exists;
}
