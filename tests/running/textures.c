// Every kind of texture and sampler, and gradients from one pass's image to the next one's texture.
#include <stdio.h>

#include "support.h"

// Runs `y[0] = expression` after the declarations.
static dshade_kernel *lookup(const char *declarations, const char *expression, dshade_array *y)
{
    char source[1024];
    snprintf(source, sizeof source,
             GLSL("%s\nlayout(binding = 9) buffer Y { vec4 y[]; };\nvoid main() { y[0] = vec4(%s); }"), declarations,
             expression);
    dshade_kernel *kernel = kernel_of("a.comp", source, "");
    BIND(kernel, "y", y);
    return kernel;
}

START_TEST(each_kind_has_its_shape)
{
    static const struct {
        const char *type, *expression;
        size_t rank, shape[5];
        double wanted[4];
    } kinds[] = {
        {"sampler1D", "texelFetch(t, 1, 0)", 2, {3, 2}, {3, 4, 0, 1}},
        {"sampler1DArray", "texelFetch(t, ivec2(2, 1), 0)", 2, {2, 3}, {6, 0, 0, 1}},
        {"sampler2D", "texelFetch(t, ivec2(2, 1), 0)", 3, {2, 3, 3}, {16, 17, 18, 1}},
        {"isampler2DArray", "texture(t, vec3(0.9, 0.1, 1))", 3, {2, 2, 3}, {9, 0, 0, 1}},
        {"sampler3D", "texelFetch(t, ivec3(1, 0, 1), 0)", 4, {2, 3, 2, 4}, {29, 30, 31, 32}},
        {"samplerCube", "texture(t, vec3(0, -1, 0))", 3, {6, 1, 1}, {4, 0, 0, 1}},
        {"samplerCubeArray", "texture(t, vec4(0, 0, 1, 1))", 5, {2, 6, 1, 1, 2}, {21, 22, 0, 1}},
        {"usamplerBuffer", "texelFetch(t, 1)", 2, {2, 2}, {3, 4, 0, 1}},
        {"sampler2DMS", "texelFetch(t, ivec2(1, 0), 2)", 4, {2, 2, 4, 2}, {13, 14, 0, 1}},
        {"sampler2DMSArray", "texelFetch(t, ivec3(0, 0, 1), 3)", 4, {2, 1, 1, 4}, {8, 0, 0, 1}},
    };
    dshade_array *y = zeros(SHAPE(4));
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (strstr(kinds[i].type, "MS") && !dshade_device_has(device, "shaderStorageImageMultisample"))
            continue;
        char declaration[64];
        snprintf(declaration, sizeof declaration, "layout(binding = 0) uniform %s t;", kinds[i].type);
        dshade_kernel *kernel = lookup(declaration, kinds[i].expression, y);
        dshade_array *texture = counting(kinds[i].rank, kinds[i].shape);
        const double *before = numbers_of(texture);
        BIND(kernel, "t", texture);
        OK(dshade_dispatch(kernel, 1, 1, 1));
        expect_numbers((int)i, y, 1e-5, kinds[i].wanted, 4);
        expect_numbers((int)i, texture, 0, before, dshade_array_count(texture));
    }
}

START_TEST(samplers_have_their_state)
{
    dshade_array *y = zeros(SHAPE(4));
    dshade_kernel *kernel = lookup(
        "layout(binding = 0) uniform texture2D t; layout(binding = 1) uniform sampler s[2];",
        "textureLod(sampler2D(t, s[0]), vec2(0.5, 0.25), 0).x, textureLod(sampler2D(t, s[1]), vec2(1.25, 0.25), 0).x, "
        "textureLod(sampler2D(t, s[0]), vec2(0.25), 0.5).x, 0",
        y);
    BIND(kernel, "t",
         kept(dshade_array_create_levels(device, DSHADE_FLOAT32, SHAPE(2, 2, 1), 2, 2, (float[]){1, 2, 3, 4, 9})));
    const struct {
        const char *address;
        double wanted;
    } modes[] = {{"clamp", 2}, {"repeat", 1}, {"mirror", 2}, {"border", 0}};
    OK(dshade_set_sampler(kernel, "s[0]", "trilinear", NULL, NULL));
    for (size_t i = 0; i < COUNT_OF(modes); i++) {
        OK(dshade_set_sampler(kernel, "s[1]", "nearest", modes[i].address, NULL));
        OK(dshade_dispatch(kernel, 1, 1, 1));
        HOLDS(y, 1.5, modes[i].wanted, 5, 0);
    }
}

START_TEST(shadow_samplers_compare)
{
    dshade_array *y = zeros(SHAPE(4));
    dshade_kernel *kernels[] = {
        lookup("layout(binding = 0) uniform sampler2DShadow t;", "textureLod(t, vec3(0.5, 0.5, 0.05), 0)", y),
        kernel_of("a.hlsl",
                  "Texture2D<float> depths, other; SamplerComparisonState t; RWStructuredBuffer<float4> y;\n"
                  "[numthreads(1, 1, 1)] void main() { y[0] = depths.SampleCmpLevelZero(t, 0.5, 0.05) * other[uint2(1, "
                  "0)] / 2; }",
                  "")};
    BIND(kernels[0], "t", noise(SHAPE(2, 2)));
    BIND(kernels[1], "depths", noise(SHAPE(2, 2)), "other", counting(SHAPE(2, 2)), "y", y);
    for (size_t i = 0; i < COUNT_OF(kernels); i++) {
        OK(dshade_dispatch(kernels[i], 1, 1, 1));
        HOLDS(y, 1, 1, 1, 1);
        OK(dshade_set_sampler(kernels[i], "t", NULL, NULL, ">"));
        OK(dshade_dispatch(kernels[i], 1, 1, 1));
        HOLDS(y, 0, 0, 0, 0);
    }
}

// The device decodes what the host coded, and the host what the device did.
START_TEST(formats_mean_what_they_do_to_the_device)
{
    static const struct {
        const char *name;
        size_t channels;
        double tolerance;
    } formats[] = {{"rgba16f", 4, 1e-3},        {"rg8", 2, 4e-3},    {"rgba8_snorm", 4, 8e-3}, {"r16", 1, 2e-5},
                   {"r11f_g11f_b10f", 3, 2e-2}, {"rgb10_a2", 4, 0.2}};
    dshade_array *y = zeros(SHAPE(4));
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        char source[512];
        snprintf(source, sizeof source,
                 GLSL("layout(binding = 0, %s) uniform image2D t; layout(binding = 1) buffer Y { vec4 y; };\n"
                      "void main() { y = imageLoad(t, ivec2(0)); imageStore(t, ivec2(1, 0), y); }"),
                 formats[i].name);
        dshade_kernel *kernel = kernel_of("a.comp", source, "");
        size_t channels = formats[i].channels;
        dshade_array *image = noise(SHAPE(1, 2, channels));
        const double *given = numbers_of(image);
        BIND(kernel, "t", image, "y", y);
        OK(dshade_dispatch(kernel, 1, 1, 1));
        for (size_t k = 0; k < channels; k++) {
            ck_assert_double_eq_tol(numbers_of(y)[k], given[k], formats[i].tolerance);
            ck_assert_double_eq_tol(numbers_of(image)[channels + k], numbers_of(y)[k], 1e-6);
        }
    }
}

START_TEST(bytes_are_fractions_to_a_texture_of_floats)
{
    uint8_t bytes[] = {51, 102, 255}, again[3];
    dshade_array *y = zeros(SHAPE(4)),
                 *picture = kept(dshade_array_create(device, DSHADE_UINT8, SHAPE(1, 1, 3), bytes));
    dshade_kernel *kernel = lookup("layout(binding = 0) uniform sampler2D t;", "texture(t, vec2(0))", y);
    BIND(kernel, "t", picture);
    OK(dshade_dispatch(kernel, 1, 1, 1));
    HOLDS(y, 0.2, 0.4, 1, 1);
    ck_assert(dshade_array_type(picture) == DSHADE_UINT8);
    OK(dshade_array_read(picture, DSHADE_UINT8, again, 3));
    ck_assert_mem_eq(again, bytes, 3);
}

typedef struct {
    dshade_kernel *store, *sample;
    dshade_array *x, *image, *y;
} Passes;

static void store_and_sample(void *data)
{
    const Passes *passes = data;
    OK(dshade_dispatch(passes->store, 1, 1, 1));
    OK(dshade_dispatch(passes->sample, 1, 1, 1));
}

// The two passes' twins of the image have as many lanes as each shader sees, and the array has its own number.
START_TEST(gradients_go_from_a_texture_to_the_image_that_it_was)
{
    static const struct {
        const char *store, *sample;
        size_t channels;
    } cases[] = {{"-DT=float4", "-DT=float4", 4},
                 {"-DT=float", "-DT=float4", 1},
                 {"-DT=float4", "-DT=float2", 4},
                 {"-DT=float3", "-DT=float4", 3}};
    Passes passes = {
        kernel_of(
            "store.hlsl",
            "StructuredBuffer<T> x; RWTexture2D<T> image;\n"
            "[numthreads(2, 2, 1)] void main(uint2 p : SV_DispatchThreadID) { image[p] = sin(3 * x[p.x + 2 * p.y]); }",
            cases[_i].store),
        kernel_of("sample.hlsl",
                  "Texture2D<T> a, b; [SamplerMode(bilinear, repeat)] SamplerState s; RWStructuredBuffer<T> y;\n"
                  "[numthreads(2, 1, 1)] void main(uint i : SV_DispatchThreadID) {\n"
                  "    y[i] = a.SampleLevel(s, float2(0.375, 0.125 + 0.5 * i), 0) * b[uint2(i, 1)].yyyy; }",
                  cases[_i].sample),
        noise(SHAPE(4, cases[_i].channels)), zeros(SHAPE(2, 2, cases[_i].channels)), zeros(SHAPE(8))};
    if (cases[_i].channels == 1) // its second lane is 0
        passes.sample = kernel_of(
            "sample.comp",
            GLSL("[SamplerMode(bilinear, repeat)] layout(binding = 0) uniform sampler2D a;\n"
                 "layout(binding = 1) uniform sampler2D b; layout(binding = 2) buffer Y { vec4 y[]; };\n"
                 "void main() { y[0] = textureLod(a, vec2(0.375, 0.125), 0) * texelFetch(b, ivec2(1), 0).x; }"),
            "");
    BIND(passes.store, "x", passes.x, "image", passes.image);
    BIND(passes.sample, "a", passes.image, "b", passes.image, "y", passes.y);
    expect_derivatives(store_and_sample, &passes, passes.x, passes.y, 2e-3);
    FAILS(dshade_set_sampler(passes.sample, cases[_i].channels == 1 ? "a" : "s", "nearest", NULL, NULL), WRONG_CALL,
          "declares it as bilinear");
}

START_TEST(a_buffer_becomes_a_texture_with_levels)
{
    Passes passes = {
        kernel_of("store.hlsl",
                  "StructuredBuffer<float> x; RWStructuredBuffer<float> image;\n"
                  "[numthreads(15, 1, 1)] void main(uint i : SV_DispatchThreadID) { image[i] = x[i] * x[i]; }",
                  ""),
        kernel_of("sample.hlsl",
                  "Texture2D<float3> t; [SamplerMode(trilinear, clamp)] SamplerState s; RWStructuredBuffer<float3> y;\n"
                  "[numthreads(1, 1, 1)] void main() { y[0] = 4 * t.SampleLevel(s, float2(0.5, 0.375), 0.5); }",
                  ""),
        noise(SHAPE(15)), kept(dshade_array_create_levels(device, DSHADE_FLOAT32, SHAPE(2, 2, 3), 2, 2, NULL)),
        zeros(SHAPE(3))};
    BIND(passes.store, "x", passes.x, "image", passes.image);
    BIND(passes.sample, "t", passes.image, "y", passes.y);
    expect_derivatives(store_and_sample, &passes, passes.x, passes.y, 2e-3);
}

static void dispatch(void *kernel)
{
    OK(dshade_dispatch(kernel, 1, 1, 1));
}

START_TEST(members_of_a_struct_with_samplers_go_by_their_paths)
{
    dshade_kernel *kernel = kernel_of(
        "a.comp",
        GLSL("struct Material { sampler2D diffuse; float gain; sampler2D specular; }; uniform Material material;\n"
             "layout(binding = 9) buffer Y { vec4 y[]; };\n"
             "vec4 shine(Material own, vec2 at) { return own.gain * textureLod(own.specular, at, 0); }\n"
             "void main() { y[0] = 16 * textureLod(material.diffuse, vec2(0.375), 0) * shine(material, vec2(1.125, "
             "0.5)); }"),
        "--sampler material=bilinear,clamp --sampler material.specular=bilinear,repeat");
    dshade_array *inputs[] = {noise(SHAPE(2, 2, 4)), noise(SHAPE(1)), noise(SHAPE(2, 2, 4))}, *y = zeros(SHAPE(4));
    BIND(kernel, "material.diffuse", inputs[0], "material.gain", inputs[1], "material.specular", inputs[2], "y", y);
    for (size_t i = 0; i < COUNT_OF(inputs); i++)
        expect_derivatives(dispatch, kernel, inputs[i], y, 4e-3);
}

TCase *texture_tests(void)
{
    TCase *tests = create_case("textures");
    tcase_add_test(tests, each_kind_has_its_shape);
    tcase_add_test(tests, samplers_have_their_state);
    tcase_add_test(tests, shadow_samplers_compare);
    tcase_add_test(tests, formats_mean_what_they_do_to_the_device);
    tcase_add_test(tests, bytes_are_fractions_to_a_texture_of_floats);
    tcase_add_loop_test(tests, gradients_go_from_a_texture_to_the_image_that_it_was, 0, 4);
    tcase_add_test(tests, a_buffer_becomes_a_texture_with_levels);
    tcase_add_test(tests, members_of_a_struct_with_samplers_go_by_their_paths);
    return tests;
}
