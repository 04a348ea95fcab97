/* Calls of the language's own functions, and other small things to build with. */
#include "base/key.h"
#include "kernel/state.h"

const Type *scalar_type(const Kernels *kernels, Scalar scalar)
{
    return type_scalar(kernels->module->types, scalar);
}

Value *as_scalar(Builder *builder, Scalar scalar, Value *value)
{
    return build_convert(builder, type_with_scalar(builder->module->types, value->type, scalar), value);
}

void refuse_use(Kernels *kernels, const Span *span, const char *cause, const char *way_out)
{
    report_error(kernels->module->context, span, "%s", cause);
    report_note(kernels->module->context, NULL, "%s", way_out);
}

void require_extension(Kernels *kernels, const char *name)
{
    if (!kernels->is_hlsl)
        add_extension(kernels->module, name);
}

static void add_inputs(Module *module, Function *function, Values inputs)
{
    FOR_EACH (i, inputs) {
        Name name = inputs.items[i]->name ? inputs.items[i]->name : intern(module->context, "value");
        PUSH(module->arena, function->params,
             (Param){.name = name, .type = inputs.items[i]->type, .direction = DIRECTION_IN});
    }
}

Function *open_function(Kernels *kernels, Builder *builder, const char *stem, const Type *result, Values inputs)
{
    Module *module = kernels->module;
    Function *function =
        function_create(module, intern(module->context, stem), result ? result : type_void(module->types));
    function->generated = true;
    add_inputs(module, function, inputs);
    *builder = builder_for(module, function);
    return function;
}

static Function *built_in_function(Kernels *kernels, const char *name, const Type *result, Values arguments,
                                   unsigned flags)
{
    Module *module = kernels->module;
    Key key = key_with_number(module->context, KEY(module->context, intern(module->context, name), result), flags);
    FOR_EACH (i, arguments)
        key = KEY(module->context, key, arguments.items[i]->type);
    Function *function = map_get(&kernels->made, key);
    if (!function) {
        function = function_create(module, intern(module->context, name), result ? result : type_void(module->types));
        function->is_built_in = function->summarized = true;
        function->is_method = flags & IS_METHOD;
        function->effects = flags & (EFFECT_READS | EFFECT_WRITES);
        add_inputs(module, function, arguments);
        if (flags & TAKES_PLACE)
            function->params.items[0].is_place = true;
        map_put(&kernels->made, key, function);
    }
    return function;
}

Value *build_built_in(Kernels *kernels, Builder *builder, const char *hlsl, const char *glsl, const Type *result,
                      Values arguments, unsigned flags)
{
    Function *function = built_in_function(kernels, kernels->is_hlsl ? hlsl : glsl, result, arguments, flags);
    Values outputs = build_call(builder, function, arguments);
    return outputs.count ? outputs.items[0] : NULL;
}

Value *load_built_in(Kernels *kernels, Builder *builder, const char *name, const Type *type)
{
    Name key = intern(kernels->module->context, name);
    Global *global = map_get(&kernels->made, key);
    if (!global) {
        global = NEW(kernels->arena, Global);
        *global = (Global){.name = key, .stem = key, .type = type};
        map_put(&kernels->made, key, global);
    }
    return build_load(builder, build_global(builder, global));
}

void build_barrier(Kernels *kernels, Builder *builder)
{
    build_built_in(kernels, builder, "GroupMemoryBarrierWithGroupSync", "barrier", NULL, NO_VALUES,
                   EFFECT_READS | EFFECT_WRITES);
}

Value *build_wave_sum(Kernels *kernels, Builder *builder, Value *value)
{
    require_extension(kernels, "GL_KHR_shader_subgroup_arithmetic");
    return build_built_in(kernels, builder, "WaveActiveSum", "subgroupAdd", value->type, VALUES(value), EFFECT_READS);
}

Value *build_active_count(Kernels *kernels, Builder *builder)
{
    return build_wave_sum(kernels, builder, constant(kernels->module, scalar_type(kernels, SCALAR_UINT), 1));
}

Value *build_wave_is_full(Kernels *kernels, Builder *builder)
{
    Value *active = build_active_count(kernels, builder);
    return build2(builder, OP_EQUAL, active, build_lane_count(kernels, builder));
}

Value *build_is_first_lane(Kernels *kernels, Builder *builder)
{
    require_extension(kernels, "GL_KHR_shader_subgroup_basic");
    return build_built_in(kernels, builder, "WaveIsFirstLane", "subgroupElect", scalar_type(kernels, SCALAR_BOOL),
                          NO_VALUES, EFFECT_READS);
}

Value *build_all_equal(Kernels *kernels, Builder *builder, Value *scalar)
{
    require_extension(kernels, "GL_KHR_shader_subgroup_vote");
    return build_built_in(kernels, builder, "WaveActiveAllEqual", "subgroupAllEqual", scalar_type(kernels, SCALAR_BOOL),
                          VALUES(scalar), EFFECT_READS);
}

Value *build_lane_rank(Kernels *kernels, Builder *builder)
{
    const Type *word = scalar_type(kernels, SCALAR_UINT);
    require_extension(kernels, "GL_KHR_shader_subgroup_arithmetic");
    Values one = VALUES(constant(kernels->module, word, 1));
    const char *name = kernels->is_hlsl ? "WavePrefixSum" : "subgroupExclusiveAdd";
    Values rank = build_call(builder, built_in_function(kernels, name, word, one, EFFECT_READS), one);
    if (!kernels->is_hlsl)
        return rank.items[0];
    /* glslang's WavePrefixSum counts the lane itself. */
    name_value(rank.items[0], intern(kernels->module->context, "lanes_before"), false);
    return build2(builder, OP_SUB, rank.items[0],
                  build_built_in(kernels, builder, "WaveReadLaneFirst", NULL, word, rank, EFFECT_READS));
}

Value *build_lane_index(Kernels *kernels, Builder *builder)
{
    const Type *type = scalar_type(kernels, SCALAR_UINT);
    require_extension(kernels, "GL_KHR_shader_subgroup_basic");
    Value *lane = kernels->is_hlsl ? build_built_in(kernels, builder, "WaveGetLaneIndex", NULL, type, NO_VALUES, 0)
                                   : load_built_in(kernels, builder, "gl_SubgroupInvocationID", type);
    return name_value(lane, intern(kernels->module->context, "lane"), false);
}

Value *build_lane_count(Kernels *kernels, Builder *builder)
{
    const Type *type = scalar_type(kernels, SCALAR_UINT);
    return kernels->is_hlsl ? build_built_in(kernels, builder, "WaveGetLaneCount", NULL, type, NO_VALUES, 0)
                            : load_built_in(kernels, builder, "gl_SubgroupSize", type);
}

Value *build_shuffle(Kernels *kernels, Builder *builder, Value *value, Value *lane)
{
    require_extension(kernels, "GL_KHR_shader_subgroup_shuffle");
    return build_built_in(kernels, builder, "WaveReadLaneAt", "subgroupShuffle", value->type, VALUES(value, lane),
                          EFFECT_READS);
}
