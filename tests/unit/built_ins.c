// The types of resources, the table of built-ins, the one shape of lookups, and the spelling of what passes build.
#include "back/text/emitter.h"
#include "functions.h"
#include "ir/built_in_call.h"
#include "ir/lookup.h"
#include "modules.h"

#define GLSL "#version 460\n"

static const Function *lowered(const char *text)
{
    module = read_for("f", text);
    ck_assert_str_eq(said(), "");
    return module->requested.items[0]->primal;
}

static const struct {
    const char *prologue, *type;
    ResourceType resource;
    const char *texel;
    uint32_t sizes;
} types[] = {
    {"", "RWStructuredBuffer<float>", {RESOURCE_STRUCTURED, .access = RESOURCE_IS_WRITTEN}, NULL, 1},
    {"", "ConsumeStructuredBuffer<float>", {RESOURCE_APPEND, .access = RESOURCE_IS_WRITTEN}, NULL, 1},
    {"", "RasterizerOrderedByteAddressBuffer", {RESOURCE_BYTES, .access = RESOURCE_IS_ORDERED}, NULL, 1},
    {"", "Buffer<snorm float2>", {RESOURCE_TYPED_BUFFER, DIMENSION_BUFFER, .norm = NORM_SIGNED}, "float2", 1},
    {"struct Cube3DArray { float x; };", "StructuredBuffer<Cube3DArray>", {.kind = RESOURCE_STRUCTURED}, NULL, 1},
    {"typedef unorm float A; typedef A B;",
     "Texture3D<B>",
     {RESOURCE_TEXTURE, DIMENSION_3D, .norm = NORM_UNSIGNED},
     "float",
     3},
    {"", "TextureCubeArray", {RESOURCE_TEXTURE, DIMENSION_CUBE, .is_arrayed = true}, "float4", 3},
    {"",
     "Texture2DMSArray<int, 4>",
     {RESOURCE_TEXTURE, DIMENSION_2D, .is_arrayed = true, .is_multisampled = true},
     "int",
     3},
    {"", "SamplerComparisonState", {RESOURCE_SAMPLER, .is_shadow = true}, NULL, 1},
    {"", "RaytracingAccelerationStructure", {.kind = RESOURCE_ACCELERATION_STRUCTURE}, NULL, 1},
    {GLSL, "sampler2DRectShadow", {RESOURCE_COMBINED, DIMENSION_RECT, .is_shadow = true}, "float", 2},
    {GLSL, "iimageBuffer", {RESOURCE_TEXTURE, DIMENSION_BUFFER, .access = RESOURCE_IS_WRITTEN}, "int4", 1},
    {GLSL, "image1DArray", {RESOURCE_TEXTURE, DIMENSION_1D, RESOURCE_IS_WRITTEN, .is_arrayed = true}, "float4", 2},
    {GLSL, "usubpassInputMS", {RESOURCE_SUBPASS_INPUT, .is_multisampled = true}, "uint4", 1},
    {GLSL, "samplerExternalOES", {RESOURCE_COMBINED, .dimension = DIMENSION_EXTERNAL}, "float4", 2},
};

START_TEST(decodes_a_type)
{
    const char *text =
        format_string(context->arena, "%s float f(float x, %s t) { return x; }", types[_i].prologue, types[_i].type);
    const Type *type = lowered(text)->params.items[1].type;
    ResourceType found = type->resource, wanted = types[_i].resource;
    ck_assert_int_eq(found.kind, wanted.kind);
    ck_assert_int_eq(found.dimension, wanted.dimension);
    ck_assert_int_eq(found.access, wanted.access);
    ck_assert_int_eq(found.norm, wanted.norm);
    ck_assert_int_eq(found.is_arrayed, wanted.is_arrayed);
    ck_assert_int_eq(found.is_multisampled, wanted.is_multisampled);
    ck_assert_int_eq(found.is_shadow, wanted.is_shadow);
    ck_assert_pstr_eq(found.texel ? type_spelling(context->arena, found.texel, LANGUAGE_HLSL) : NULL, types[_i].texel);
    ck_assert_uint_eq(size_lanes(type), types[_i].sizes);
}

static bool may_be_confused(const BuiltInForm *a, const BuiltInForm *b)
{
    bool share_count = false;
    for (size_t count = 0; count < 12; count++)
        share_count |= form_takes_count(a, count) && form_takes_count(b, count);
    bool differ_in_object =
        a->syntax == SYNTAX_METHOD && (*a->letters == LETTER_BYTES) != (*b->letters == LETTER_BYTES);
    return a->language == b->language && a->syntax == b->syntax && a->syntax != SYNTAX_SEMANTIC && *a->name &&
           !strcmp(a->name, b->name) && share_count && !differ_in_object;
}

START_TEST(no_call_fits_two_forms)
{
    for (BuiltIn first = 0; first < BUILT_IN_COUNT; first++)
        FOR_FORMS (a, first)
            for (BuiltIn second = 0; second < BUILT_IN_COUNT; second++)
                FOR_FORMS (b, second)
                    ck_assert_msg(a == b || !may_be_confused(a, b), "'%s' is there twice", a->name);
}

static void describe_part(Text *text, const char *label, LookupPart part)
{
    if (!part.value)
        return;
    text_format(text, " %s=", label);
    if (part.value->kind == VALUE_CONSTANT)
        text_format(text, "%g", constant_real(part.value));
    else
        text_add(text, part.value->name);
    for (int i = 0; i < part.lanes.count && part.value->type->kind == TYPE_VECTOR; i++)
        text_format(text, "%s%c", i ? "" : ".", "xyzw"[part.lanes.at[i]]);
}

static const char *described(Lookup lookup)
{
    Text text = {.arena = context->arena};
    text_format(&text, "%s %s%s", built_in_info(lookup.built_in)->name, lookup.texture->name,
                lookup.sampler ? "+s" : "");
    describe_part(&text, "at", lookup.coordinates);
    describe_part(&text, "divisor", lookup.divisor);
    describe_part(&text, "reference", lookup.reference);
    describe_part(&text, "level", lookup.level);
    describe_part(&text, "bias", lookup.bias);
    describe_part(&text, "least", lookup.least_level);
    describe_part(&text, "dx", lookup.gradients[0]);
    describe_part(&text, "dy", lookup.gradients[1]);
    describe_part(&text, "offset", lookup.offset);
    describe_part(&text, "sample", lookup.sample);
    describe_part(&text, "component", lookup.component);
    for (size_t i = 0; i < COUNT_OF(lookup.corner_offsets) && lookup.corner_offsets[i]; i++)
        text_add(&text, " corner");
    text_add(&text, lookup.has_status ? " status" : "");
    return text_string(&text);
}

// p2 to p4 are vectors of floats, and i2 to i4 of ints. GLSL's types are those that start with a small letter.
static const struct {
    const char *type, *call, *shape;
} lookups[] = {
    {"Texture2D", "t.SampleGrad(s, p2, p2, u, i2)", "SAMPLE_LEVEL t+s at=p2.xy dx=p2.xy dy=u offset=i2.xy"},
    {"texture2D", "textureGradOffset(sampler2D(t, s), p2, p2, p2, i2)",
     "SAMPLE_LEVEL t+s at=p2.xy dx=p2.xy dy=p2.xy offset=i2.xy"},
    {"Texture2DArray", "t.SampleBias(s, p4, u, i2, 2, k)", "SAMPLE t+s at=p4.xyz bias=u least=2 offset=i2.xy status"},
    {"sampler2DArray", "textureOffset(t, p3, i2, u)", "SAMPLE t at=p3.xyz bias=u offset=i2.xy"},
    {"TextureCube", "t.Sample(s, p3, u)", "SAMPLE t+s at=p3.xyz least=u"},
    {"Texture2D", "t.SampleCmpLevelZero(s, p2, u)", "SAMPLE_LEVEL t+s at=p2.xy reference=u level=0"},
    {"sampler1DShadow", "textureLod(t, p3, u)", "SAMPLE_LEVEL t at=p3.x reference=p3.z level=u"},
    {"samplerCubeShadow", "texture(t, p4, u)", "SAMPLE t at=p4.xyz reference=p4.w bias=u"},
    {"samplerCubeArrayShadow", "texture(t, p4, u)", "SAMPLE t at=p4.xyzw reference=u"},
    {"sampler2D", "textureProj(t, p3)", "SAMPLE t at=p3.xy divisor=p3.z"},
    {"sampler2DShadow", "textureProj(t, p4)", "SAMPLE t at=p4.xy divisor=p4.w reference=p4.z"},
    {"Texture2D", "t.GatherBlue(s, p2, i2)", "GATHER t+s at=p2.xy offset=i2.xy component=2"},
    {"Texture2D", "t.GatherCmpRed(s, p2, u, i2, i2, i2, i2)",
     "GATHER t+s at=p2.xy reference=u component=0 corner corner corner corner"},
    {"sampler2D", "textureGatherOffset(t, p2, i2, 2)", "GATHER t at=p2.xy offset=i2.xy component=2"},
    {"sampler2DShadow", "textureGather(t, p2, u)", "GATHER t at=p2.xy reference=u component=0"},
    {"Texture2DArray", "t.Load(i4, i2)", "FETCH t at=i4.xyz level=i4.w offset=i2.xy"},
    {"sampler2DArray", "texelFetchOffset(t, i3, k, i2)", "FETCH t at=i3.xyz level=k offset=i2.xy"},
    {"sampler2DRect", "texelFetchOffset(t, i2, i2)", "FETCH t at=i2.xy offset=i2.xy"},
    {"Texture2DMS<float4>", "t.Load(i2, k)", "FETCH t at=i2.xy sample=k"},
    {"sampler2DMS", "texelFetch(t, i2, k)", "FETCH t at=i2.xy sample=k"},
    {"RWTexture2D<float4>", "t.Load(i2, k)", "FETCH t at=i2.xy status"},
    {"imageCubeArray", "imageLoad(t, i3)", "FETCH t at=i3.xyz"},
    {"Texture2DArray", "t.CalculateLevelOfDetailUnclamped(s, p2)", "FIND_LEVEL t+s at=p2.xy component=1"},
};

START_TEST(decodes_a_lookup)
{
    const char *text =
        format_string(context->arena,
                      *lookups[_i].type >= 'a' ? GLSL "vec4 f(%s t, sampler s, float u, vec2 p2, vec3 p3, vec4 p4, int "
                                                      "k, ivec2 i2, ivec3 i3) { return vec4(%s); }"
                                               : "float4 f(%s t, SamplerState s, float u, float2 p2, float3 p3, float4 "
                                                 "p4, int k, int2 i2, int4 i4) { return %s; }",
                      lookups[_i].type, lookups[_i].call);
    const Region *body = lowered(text)->body;
    const char *shape = "";
    FOR_NESTED (inst, body)
        if (family_of(built_in_of(inst)) == FAMILY_LOOKUP)
            shape = described(lookup_of(module, inst));
    ck_assert_str_eq(shape, lookups[_i].shape);
}

// The source's `f` says what the operands are: the global that it names, if any, and then its parameters but the first.
// The spelling is part of the printed body, which the definitions that it calls and its extensions follow.
#define TAKING(parameters) "float f(float x" parameters ") { return x; }"
#define USING(use, parameters) " float f(float x" parameters ") { return x * float(" use "); }"
static const struct {
    BuiltIn built_in;
    Scalar scalar;
    uint32_t lanes;
    const char *source, *spelling;
} calls[] = {
    {BUILT_IN_ATOMIC_COMPARE_EXCHANGE, SCALAR_UINT, 1, "groupshared uint g;" USING("g", ", uint a, uint b"),
     "{ uint seen; InterlockedCompareExchange(g, a, b, seen); return seen; }"},
    {BUILT_IN_ATOMIC_COMPARE_EXCHANGE, SCALAR_UINT, 1, GLSL "shared uint g;" USING("g", ", uint a, uint b"),
     "atomicCompSwap(g, a, b);"},
    {BUILT_IN_ATOMIC_EXCHANGE, SCALAR_UINT, 1, "RWByteAddressBuffer g;" USING("g.Load(0)", ", uint a, uint b"),
     "g.InterlockedExchange(a, b, seen);"},
    {BUILT_IN_ATOMIC_ADD, SCALAR_FLOAT, 1, GLSL "shared float g;" USING("g", ", float a"),
     "} GL_EXT_shader_atomic_float"},
    {BUILT_IN_PACK_HALF, SCALAR_UINT, 1, TAKING(", float a"), "f32tof16(a)"},
    {BUILT_IN_PACK_HALF, SCALAR_UINT, 1, GLSL TAKING(", float a"), "packHalf2x16(vec2(a, 0.0))"},
    {BUILT_IN_UNPACK_HALF, SCALAR_FLOAT, 1, GLSL TAKING(", uint a"), "unpackHalf2x16(a).x"},
    {BUILT_IN_PACK_HALF_2X16, SCALAR_UINT, 1, TAKING(", float2 a"), "f32tof16(a.x) | (f32tof16(a.y) << 16u)"},
    {BUILT_IN_UNPACK_HALF_2X16, SCALAR_FLOAT, 2, TAKING(", uint a"), "float2(f16tof32(a), f16tof32(a >> 16u))"},
    {BUILT_IN_BUFFER_LENGTH, SCALAR_UINT, 1, "StructuredBuffer<float> g;" USING("g[0]", ""),
     "g.GetDimensions(size, stride); return size;"},
    {BUILT_IN_BUFFER_LENGTH, SCALAR_UINT, 1, "Buffer<float> g;" USING("g[0]", ""),
     "g.GetDimensions(size); return size;"},
    {BUILT_IN_BUFFER_LENGTH, SCALAR_UINT, 1, GLSL "buffer B { float g[]; };" USING("g[0]", ""), "uint(g.length())"},
    {BUILT_IN_TEXTURE_SIZE, SCALAR_INT, 3, TAKING(", TextureCubeArray a"),
     "a.GetDimensions(0u, width, height, layers, levels);"},
    {BUILT_IN_SAMPLE_COUNT, SCALAR_INT, 1, TAKING(", Texture2DMS<float> a"),
     "a.GetDimensions(width, height, samples); return int(samples);"},
    {BUILT_IN_TEXTURE_SIZE, SCALAR_INT, 2, GLSL TAKING(", texture2D a"),
     "textureSize(a, 0); } GL_EXT_samplerless_texture_functions"},
    {BUILT_IN_TEXTURE_SIZE, SCALAR_INT, 2, GLSL TAKING(", image2D a"), "imageSize(a);"},
    {BUILT_IN_LANE_COUNT, SCALAR_UINT, 1, GLSL TAKING(""), "return gl_SubgroupSize; } GL_KHR_shader_subgroup_basic"},
    {BUILT_IN_IS_HELPER_LANE, SCALAR_BOOL, 1, TAKING(""), "return IsHelperLane(); #else return false; #endif"},
    {BUILT_IN_IS_HELPER_LANE, SCALAR_BOOL, 1, GLSL TAKING(""),
     "#ifdef GL_FRAGMENT_SHADER return gl_HelperInvocation; #else"},
};

static const char *without_spaces(const char *text)
{
    Text words = {.arena = context->arena};
    for (const char *at = text; *at; at++)
        if (!strchr(" \n", *at) || (words.length && !strchr(" \n", at[1])))
            text_append(&words, *at == '\n' ? " " : at, 1);
    return text_string(&words);
}

START_TEST(spells_a_call)
{
    const Function *source = lowered(calls[_i].source);
    start_function("f");
    Values operands = {0};
    FOR_NESTED (inst, source->body)
        if (inst->op == OP_GLOBAL) {
            Value *place = build_global(&builder, inst->global);
            bool is_resource = place->type->kind == TYPE_RESOURCE;
            PUSH(context->arena, operands, is_resource ? build_load(&builder, place) : place);
        }
    for (size_t i = 1; i < source->params.count; i++) {
        Value *value = input(source->params.items[i].type);
        PUSH(context->arena, operands, value);
    }
    finish_function(
        build_built_in(&builder, calls[_i].built_in, shaped(calls[_i].scalar, 1, calls[_i].lanes), operands));
    Map empty = {.arena = context->arena};
    Dialect dialect = {options.dialect.language, .version = 460};
    Emitter emitter = {module, context->arena, dialect, dialect.language == LANGUAGE_HLSL,
                       empty,  empty,          empty,   .prologue = empty};
    legalize(&emitter, function);
    Text text = {.arena = context->arena};
    text_add(&text, print_body(&emitter, function, NEW_ARRAY(context->arena, Name, 4)));
    FOR_NESTED (inst, function->body)
        if (inst->op == OP_CALL && inst->callee->output.text)
            text_format(&text, " %s", inst->callee->output.text);
    FOR_EACH (i, module->extensions)
        text_format(&text, " %s", module->extensions.items[i]);
    assert_holds(without_spaces(text_string(&text)), calls[_i].spelling);
}

Suite *unit_suite(void)
{
    Suite *suite = suite_create("built_ins");
    TCase *tests = add_case(suite, "all");
    tcase_add_loop_test(tests, decodes_a_type, 0, COUNT_OF(types));
    tcase_add_test(tests, no_call_fits_two_forms);
    tcase_add_loop_test(tests, decodes_a_lookup, 0, COUNT_OF(lookups));
    tcase_add_loop_test(tests, spells_a_call, 0, COUNT_OF(calls));
    return suite;
}
