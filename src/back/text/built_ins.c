/* Spells the built-ins that passes have built, and asks for the extensions that they need. Most take the first of their
 * forms that fits. The others are those for which the language has no form with the same operands. */
#include <string.h>

#include "back/text/emitter.h"
#include "ir/built_in_call.h"
#include "ir/clone.h"
#include "ir/kernel.h"

typedef struct Speller {
    Cloner cloner;
    Emitter *emitter;
} Speller;

/* A call that has no form yet. */
typedef struct Unspelt {
    Emitter *emitter;
    Builder *builder;
    BuiltIn built_in;
    const Type *result; /* NULL for none */
    Values x;
} Unspelt;

static Value *spell(Unspelt request);

static Value *spell_other(Unspelt request, BuiltIn built_in, const Type *result, Values x)
{
    return spell((Unspelt){request.emitter, request.builder, built_in, result, x});
}

static const Type *vector_in(Unspelt request, Scalar scalar, uint32_t lanes)
{
    return type_vector(request.emitter->module->types, scalar, lanes);
}

static Value *number_in(Unspelt request, Scalar scalar, double number)
{
    return constant(request.emitter->module, vector_in(request, scalar, 1), number);
}

static bool is_desktop_below(const Emitter *emitter, int version)
{
    return !emitter->is_hlsl && !emitter->dialect.es && emitter->dialect.version && emitter->dialect.version < version;
}

/* Drivers have some built-ins by extension that glslang has only in later versions. It takes their SPIR-V instead. */
static void declare_for_glslang(Emitter *emitter, const char *declaration)
{
    if (!strstr(text_string(&emitter->for_glslang), declaration))
        text_add(&emitter->for_glslang, declaration);
}

static void declare_atomic_for_glslang(Emitter *emitter, BuiltIn built_in)
{
    bool compares = built_in == BUILT_IN_ATOMIC_COMPARE_EXCHANGE;
    const char *name = compares ? "atomicCompSwap" : built_in == BUILT_IN_ATOMIC_AND ? "atomicAnd" : "atomicExchange";
    int opcode = compares ? 230 : built_in == BUILT_IN_ATOMIC_AND ? 240 : 229;
    declare_for_glslang(
        emitter, format_string(emitter->arena,
                               "spirv_instruction(id = %d) uint spirv_%s(spirv_by_reference uint, int, int, %s);\n"
                               "#define %s(place, %svalue) spirv_%s(place, 1, 0, %s)\n",
                               opcode, name, compares ? "int, uint, uint" : "uint", name, compares ? "expected, " : "",
                               name, compares ? "0, value, expected" : "value"));
}

static void ask_for_extensions(Unspelt request, const Type *first)
{
    const Emitter *emitter = request.emitter;
    const char *extension = built_in_info(request.built_in)->extension;
    Family family = family_of(request.built_in);
    int version = emitter->dialect.version;
    bool is_core = (family == FAMILY_ATOMIC && !type_is_float(LAST(request.x)->type)) ||
                   (family == FAMILY_DERIVATIVE && (!version || version >= 450 || emitter->dialect.es));
    if (extension && !is_core)
        add_extension(emitter->module, extension);
    if (family == FAMILY_ATOMIC && is_core && !type_is_texture(first) && is_desktop_below(emitter, 430))
        declare_atomic_for_glslang(request.emitter, request.built_in);
    if (first && first->resource.kind == RESOURCE_TEXTURE && !first->writable)
        add_extension(emitter->module, "GL_EXT_samplerless_texture_functions");
}

static Value *load_variable(Unspelt request, const BuiltInForm *form)
{
    Emitter *emitter = request.emitter;
    Global *global = map_get(&emitter->helpers, form);
    if (!global) {
        Name name = intern(emitter->module->context, form->name);
        global = NEW(emitter->arena, Global);
        *global = (Global){.name = name, .stem = name, .type = request.result, .built_in = request.built_in};
        map_put(&emitter->helpers, form, global);
    }
    return build_load(request.builder, build_global(request.builder, global));
}

static Value *spell_as_it_is(Unspelt request)
{
    const Emitter *emitter = request.emitter;
    const Type *first = request.x.count ? request.x.items[0]->type : NULL;
    const BuiltInForm *form = find_form(request.built_in, emitter->dialect.language, first);
    if (!emitter->is_hlsl)
        ask_for_extensions(request, first);
    if (form->syntax == SYNTAX_VARIABLE)
        return load_variable(request, form);
    /* HLSL's atomics give the old value through a parameter. */
    bool has_output = request.result && emitter->is_hlsl && family_of(request.built_in) == FAMILY_ATOMIC;
    Param output = {intern(emitter->module->context, "seen"), request.result, .direction = DIRECTION_OUT};
    Values outputs = build_form(request.builder, request.built_in, form, has_output ? NULL : request.result, request.x,
                                &output, has_output);
    return outputs.count ? outputs.items[0] : NULL;
}

/* The first `count` outputs of GetDimensions, which have those names. */
static Values get_dimensions(Unspelt request, Values x, const char *const *names, size_t count)
{
    Param outputs[4];
    for (size_t i = 0; i < count; i++)
        outputs[i] = (Param){intern(request.emitter->module->context, names[i]), vector_in(request, SCALAR_UINT, 1),
                             .direction = DIRECTION_OUT};
    const BuiltInForm *form = find_form(BUILT_IN_DIMENSIONS, LANGUAGE_HLSL, x.items[0]->type);
    return build_form(request.builder, BUILT_IN_DIMENSIONS, form, NULL, x, outputs, count);
}

/* The lanes of the size of level 0, and then the number of levels or samples, if it has such. */
static Values texture_dimensions_in_hlsl(Unspelt request)
{
    const Type *type = request.x.items[0]->type;
    const char *names[] = {"width", "height", "depth", NULL};
    uint32_t lanes = size_lanes(type);
    if (type->resource.is_arrayed)
        names[lanes - 1] = "layers";
    names[lanes] = type->resource.is_multisampled ? "samples" : "levels";
    Values x = VALUES(request.x.items[0], number_in(request, SCALAR_UINT, 0));
    x.count = 1 + type_has_levels(type);
    return get_dimensions(request, x, names, lanes + (type_has_levels(type) || type->resource.is_multisampled));
}

static Value *texture_size(Unspelt request)
{
    const Type *type = request.x.items[0]->type;
    if (!request.emitter->is_hlsl) {
        request.x = VALUES(request.x.items[0], number_in(request, SCALAR_INT, 0));
        request.x.count = 1 + type_has_levels(type);
        return spell_as_it_is(request);
    }
    Values sides = texture_dimensions_in_hlsl(request);
    sides.count = size_lanes(type);
    return build_convert(request.builder, request.result,
                         build_construct(request.builder, vector_in(request, SCALAR_UINT, size_lanes(type)), sides));
}

static Value *last_dimension(Unspelt request)
{
    Values dimensions = texture_dimensions_in_hlsl(request);
    return build_convert(request.builder, request.result, LAST(dimensions));
}

/* A helper whose body is text, because the preprocessor has a part in it. It takes `x`, which is at most one value. */
static Value *call_conditional(Unspelt request, const char *stem, const char *parameter, const char *body)
{
    Emitter *emitter = request.emitter;
    Module *module = emitter->module;
    const void *key = intern(module->context, stem);
    Function *function = map_get(&emitter->helpers, key);
    if (!function) {
        function = function_create(module, unused_name(module, stem), request.result);
        function->generated = function->output.has_exact_name = function->summarized = true;
        function->effects = EFFECT_READS;
        if (request.x.count)
            PUSH(module->arena, function->params,
                 (Param){function->name, request.x.items[0]->type, .direction = DIRECTION_IN});
        function->output.text = format_string(emitter->arena, "%s %s(%s)\n{\n%s}\n", type_name(emitter, request.result),
                                              function->name, parameter, body);
        map_put(&emitter->helpers, key, function);
    }
    return build_call(request.builder, function, request.x).items[0];
}

static Value *buffer_length(Unspelt request)
{
    if (!request.emitter->is_hlsl) {
        Unspelt of_ints = request;
        of_ints.result = vector_in(request, SCALAR_INT, 1);
        return build_convert(request.builder, request.result, spell_as_it_is(of_ints));
    }
    ResourceKind kind = request.x.items[0]->type->resource.kind;
    bool has_stride = kind == RESOURCE_STRUCTURED || kind == RESOURCE_APPEND;
    request.x = get_dimensions(request, request.x, (const char *[]){"size", "stride"}, 1 + has_stride);
    if (kind != RESOURCE_BYTES)
        return request.x.items[0];
    return call_conditional(request, "size_in_bytes", "uint size",
                            "#ifdef __hlsl_dx_compiler\n    return size;\n#else\n"
                            "    return 4u * size; // glslang counts words.\n#endif\n");
}

static Value *fetch(Unspelt request)
{
    Value *const *x = request.x.items;
    bool has_levels = type_has_levels(x[0]->type);
    request.x.count = 2 + has_levels;
    if (!has_levels || !request.emitter->is_hlsl)
        return spell_as_it_is(request);
    const Type *type = vector_in(request, SCALAR_INT, x[1]->type->count + 1);
    request.x = VALUES(x[0], build_construct(request.builder, type, VALUES(x[1], x[2])));
    return spell_as_it_is(request);
}

static Value *spell_named(Unspelt request, BuiltIn built_in, const char *name, Values x)
{
    const BuiltInForm *form = built_in_info(built_in)->forms;
    while (strcmp(form->name, name) != 0)
        form++;
    return build_form(request.builder, built_in, form, request.result, x, NULL, 0).items[0];
}

static Value *sample_level_in_hlsl(Unspelt request)
{
    Value *const *x = request.x.items;
    if (request.x.count == 4)
        return spell_named(request, BUILT_IN_SAMPLE_LEVEL, "SampleLevel", request.x);
    if (is_number(x[3], 0))
        return spell_named(request, BUILT_IN_SAMPLE_LEVEL, "SampleCmpLevelZero", VALUES(x[0], x[1], x[2], x[4]));
    return spell_named(request, BUILT_IN_SAMPLE_LEVEL, "SampleCmpLevel", VALUES(x[0], x[1], x[2], x[4], x[3]));
}

static Value *sample_level_in_glsl(Unspelt request)
{
    Value *const *x = request.x.items, *coordinates = x[1], *reference = request.x.count > 3 ? x[3] : NULL;
    const Type *type = x[0]->type;
    uint32_t lanes = coordinates->type->count;
    if (reference && lanes == 4)
        return spell_named(request, BUILT_IN_SAMPLE, "texture", VALUES(x[0], coordinates, reference));
    if (reference)
        coordinates = build_construct(request.builder, vector_in(request, SCALAR_FLOAT, lanes == 3 ? 4 : 3),
                                      lanes == 1 ? VALUES(coordinates, number_in(request, SCALAR_FLOAT, 0), reference)
                                                 : VALUES(coordinates, reference));
    if (!type_has_levels(type) || type->resource.dimension == DIMENSION_EXTERNAL)
        return spell_named(request, BUILT_IN_SAMPLE, "texture", VALUES(x[0], coordinates));
    if (!reference || shadow_takes_level(type))
        return spell_named(request, BUILT_IN_SAMPLE_LEVEL, "textureLod", VALUES(x[0], coordinates, x[2]));
    Value *still = zero(request.emitter->module, vector_in(request, SCALAR_FLOAT, coordinate_lanes(type)));
    return spell_named(request, BUILT_IN_SAMPLE_LEVEL, "textureGrad", VALUES(x[0], coordinates, still, still));
}

static Value *store_by_index(Unspelt request)
{
    Builder *builder = request.builder;
    Value *const *x = request.x.items;
    Value *index = build_convert(builder, vector_in(request, SCALAR_UINT, x[1]->type->count), x[1]);
    build_store(builder, build_element(builder, x[0], index), LAST(request.x));
    return NULL;
}

static Value *pack_as_pair(Unspelt request)
{
    Value *pair = build_construct(request.builder, vector_in(request, SCALAR_FLOAT, 2),
                                  VALUES(request.x.items[0], number_in(request, SCALAR_FLOAT, 0)));
    return spell_other(request, BUILT_IN_PACK_HALF_2X16, request.result, VALUES(pair));
}

static Value *unpack_as_pair(Unspelt request)
{
    Value *pair = spell_other(request, BUILT_IN_UNPACK_HALF_2X16, vector_in(request, SCALAR_FLOAT, 2), request.x);
    return build_part(request.builder, pair, 0);
}

static Value *pack_each(Unspelt request)
{
    Builder *builder = request.builder;
    Value *halves[2];
    for (uint32_t i = 0; i < COUNT_OF(halves); i++)
        halves[i] = spell_other(request, BUILT_IN_PACK_HALF, request.result,
                                VALUES(build_part(builder, request.x.items[0], i)));
    return build2(builder, OP_BIT_OR, halves[0],
                  build2(builder, OP_SHIFT_LEFT, halves[1], number_in(request, SCALAR_UINT, 16)));
}

static Value *unpack_each(Unspelt request)
{
    Value *word = request.x.items[0];
    Value *low = spell_other(request, BUILT_IN_UNPACK_HALF, request.result->element, VALUES(word));
    word = build2(request.builder, OP_SHIFT_RIGHT, word, number_in(request, SCALAR_UINT, 16));
    Value *high = spell_other(request, BUILT_IN_UNPACK_HALF, request.result->element, VALUES(word));
    return build_construct(request.builder, request.result, VALUES(low, high));
}

static Value *lane_rank(Unspelt request)
{
    Value *rank = spell_other(request, BUILT_IN_PREFIX_SUM, request.result, VALUES(number_in(request, SCALAR_UINT, 1)));
    if (!request.emitter->is_hlsl)
        return rank;
    /* glslang's WavePrefixSum counts the lane itself. */
    name_value(rank, intern(request.emitter->module->context, "lanes_before"), false);
    return build2(request.builder, OP_SUB, rank, spell_other(request, BUILT_IN_READ_FIRST, rank->type, VALUES(rank)));
}

static const char *helper_lane_test(Emitter *emitter, const char *otherwise)
{
    Module *module = emitter->module;
    if (emitter->is_hlsl)
        return format_string(
            emitter->arena,
            "#if __SHADER_TARGET_STAGE != __SHADER_STAGE_PIXEL && __SHADER_TARGET_STAGE != __SHADER_STAGE_LIBRARY\n"
            "    return false;\n#elif " HAS_HELPER_TEST "\n    return IsHelperLane();\n#else\n    return %s;\n#endif\n",
            otherwise);
    const char *test = "    return gl_HelperInvocation;\n";
    if (map_number(&module->used_names, intern(module->context, "demote"))) {
        test = "    return helperInvocationEXT();\n";
    } else if (is_desktop_below(emitter, 450) && module->stage) {
        declare_for_glslang(emitter, "spirv_decorate(11, 23) spirv_storage_class(1) bool spirv_HelperInvocation;\n");
        test = "#ifdef GL_EXT_spirv_intrinsics\n    return spirv_HelperInvocation;\n"
               "#else\n    return gl_SampleMaskIn[0] == 0;\n#endif\n";
    } else if (is_desktop_below(emitter, 450)) {
        test = "    return gl_SampleMaskIn[0] == 0;\n";
    }
    if (is_desktop_below(emitter, 400))
        add_extension(module, "GL_ARB_gpu_shader5");
    return module->stage
               ? test
               : format_string(emitter->arena, "#ifdef GL_FRAGMENT_SHADER\n%s#else\n    return false;\n#endif\n", test);
}

/* Only fragment shaders may ask, so where the stage is not known the preprocessor must tell. */
static Value *is_helper_lane(Unspelt request)
{
    Emitter *emitter = request.emitter;
    Module *module = emitter->module;
    if (module->stage && module->stage != STAGE_FRAGMENT)
        return constant_bool(module, false);
    /* With an operand, it is to be true wherever the compiler cannot tell. */
    bool is_cautious = emitter->is_hlsl && request.x.count;
    request.x = NO_VALUES;
    if (is_cautious)
        return call_conditional(request, "may_be_helper_lane", "", helper_lane_test(emitter, "true"));
    const char *otherwise = emitter->coverage ? format_string(emitter->arena, "%s == 0u", emitter->coverage) : "false";
    return call_conditional(request, "is_helper_lane", "", helper_lane_test(emitter, otherwise));
}

static Value *spell(Unspelt request)
{
    bool is_hlsl = request.emitter->is_hlsl;
    switch (request.built_in) {
    case BUILT_IN_TEXTURE_SIZE: return texture_size(request);
    case BUILT_IN_LEVEL_COUNT:
    case BUILT_IN_SAMPLE_COUNT: return (is_hlsl ? last_dimension : spell_as_it_is)(request);
    case BUILT_IN_BUFFER_LENGTH: return buffer_length(request);
    case BUILT_IN_FETCH: return fetch(request);
    case BUILT_IN_SAMPLE_LEVEL: return (is_hlsl ? sample_level_in_hlsl : sample_level_in_glsl)(request);
    case BUILT_IN_IS_DIRECT3D:
        return call_conditional(request, "is_direct3d", "",
                                "#if defined(__hlsl_dx_compiler) && !defined(__spirv__)\n    return true;\n#else\n"
                                "    return false;\n#endif\n");
    case BUILT_IN_STORE_TEXEL: return (is_hlsl ? store_by_index : spell_as_it_is)(request);
    case BUILT_IN_PACK_HALF: return (is_hlsl ? spell_as_it_is : pack_as_pair)(request);
    case BUILT_IN_UNPACK_HALF: return (is_hlsl ? spell_as_it_is : unpack_as_pair)(request);
    case BUILT_IN_PACK_HALF_2X16: return (is_hlsl ? pack_each : spell_as_it_is)(request);
    case BUILT_IN_UNPACK_HALF_2X16: return (is_hlsl ? unpack_each : spell_as_it_is)(request);
    case BUILT_IN_LANE_RANK: return lane_rank(request);
    case BUILT_IN_IS_HELPER_LANE: return is_helper_lane(request);
    default: return spell_as_it_is(request);
    }
}

static bool is_unspelt(const Inst *inst)
{
    return built_in_of(inst) && !inst->callee->form;
}

static void spell_inst(Cloner *cloner, Inst *inst)
{
    Builder *builder = cloner->builder;
    Unspelt request = {((Speller *)cloner)->emitter, builder, .built_in = built_in_of(inst)};
    /* glslang 12 declares an input for each call of these, which Vulkan forbids. All later calls share these two. */
    if (request.emitter->is_hlsl && !builder->region->first && !builder->region->owner) {
        spell_other(request, BUILT_IN_LANE_INDEX, vector_in(request, SCALAR_UINT, 1), NO_VALUES);
        spell_other(request, BUILT_IN_LANE_COUNT, vector_in(request, SCALAR_UINT, 1), NO_VALUES);
    }
    if (!is_unspelt(inst)) {
        clone_inst(cloner, inst);
        return;
    }
    request.result = inst->results.count ? inst->results.items[0]->type : NULL;
    request.x = cloned_all(cloner, inst->operands);
    Value *result = spell(request);
    if (result)
        bind_value(cloner, inst->results.items[0], result);
}

void spell_built_ins(Emitter *emitter, Function *function)
{
    bool has_work = false;
    FOR_NESTED (inst, function->body)
        has_work |= is_unspelt(inst);
    if (has_work)
        rewrite_body(emitter->module, function, &(Speller){{.visit = spell_inst}, emitter}.cloner);
}
