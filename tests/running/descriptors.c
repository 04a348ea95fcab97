// Arrays of descriptors: each has its own size and its own gradient, and one array may stand at several indices.
#include "support.h"

#define NONUNIFORM_GLSL(text)                                                                                          \
    GLSL("#extension GL_EXT_nonuniform_qualifier : require\nlayout(local_size_x = 6) in;\n" text)
#define HLSL_MAIN "RWStructuredBuffer<float> y;\n[numthreads(6, 1, 1)] void main(uint i : SV_DispatchThreadID) "

static const struct {
    const char *path, *source;
    size_t channels; // 0 for buffers
    const char *feature;
} readers[] = {
    {"textures.comp",
     NONUNIFORM_GLSL("layout(binding = 0) uniform texture2D x[]; layout(binding = 1) uniform sampler s;\n"
                     "layout(binding = 2) buffer Y { float y[]; };\n"
                     "void main() { uint i = gl_LocalInvocationIndex;\n"
                     "    vec4 t = textureLod(nonuniformEXT(sampler2D(x[i % 3], s)), vec2(0.25 + i / 8.0, 0.5), 0);\n"
                     "    y[i] = t.x * t.y + t.w; }"),
     4, "shaderSampledImageArrayNonUniformIndexing"},
    {"textures.hlsl",
     "Texture2D<float3> x[] : register(t0, space1); SamplerState s;\n" HLSL_MAIN
     "{ float3 t = x[NonUniformResourceIndex(i % 3)].SampleLevel(s, float2(0.25 + i / 8.0, 0.5), 0);\n"
     "    y[i] = t.x * t.y + t.z; }",
     3, "shaderSampledImageArrayNonUniformIndexing"},
    {"tables.comp",
     NONUNIFORM_GLSL(
         "layout(binding = 0) uniform sampler2D x[]; layout(binding = 0) uniform sampler1DArray rows[];\n"
         "layout(binding = 1) buffer Y { float y[]; };\n"
         "void main() { uint i = gl_LocalInvocationIndex;\n"
         "    y[i] = length(texelFetch(x[nonuniformEXT(i % 3)], ivec2(1), 0)) * texelFetch(rows[0], ivec2(1), 0).y; }"),
     4, "shaderSampledImageArrayNonUniformIndexing"},
    {"helpers.hlsl",
     "Texture2D<float2> x[3]; SamplerState s; struct Layer { Texture2D<float2> image; SamplerState state; float gain; "
     "};\n"
     "Texture2D<float2> texture_at(uint index) { return x[index]; }\n"
     "float shade(Layer layer, float2 at) { return layer.gain * layer.image.SampleLevel(layer.state, at, 0).x; }\n"
     "float corner(Texture2D<float2> all[3], uint k) { return all[k][uint2(1, 1)].y; }\n" HLSL_MAIN
     "{ Layer layer = {texture_at(1), s, texture_at(0)[uint2(i % 2, 0)].y};\n"
     "    y[i] = shade(layer, float2(0.25 + i / 8.0, 0.5)) + corner(x, 2) * corner(x, 1); }",
     2, "shaderSampledImageArrayDynamicIndexing"},
    {"whole.hlsl",
     "StructuredBuffer<float> x[3];\n"
     "float product(StructuredBuffer<float> all[3], uint i) { return all[0][i % 4] * all[1][i] + all[2][0]; "
     "}\n" HLSL_MAIN "{ y[i] = product(x, i); }",
     0, "shaderStorageBufferArrayDynamicIndexing"},
    {"images.comp",
     GLSL("layout(binding = 0, rgba32f) readonly uniform image2D x[3]; layout(binding = 1) buffer Y { float y[]; };\n"
          "void main() { for (int i = 0; i < 6; i++) y[i] = length(imageLoad(x[i % 3], ivec2(i % 2, 1))); }"),
     4, "shaderStorageImageArrayDynamicIndexing"},
    {"blocks.comp",
     NONUNIFORM_GLSL("layout(binding = 0) readonly buffer X { float v[]; } x[];\n"
                     "layout(binding = 1) buffer Y { float y[]; };\n"
                     "void main() { uint i = gl_LocalInvocationIndex;\n"
                     "    y[i] = x[nonuniformEXT(i % 3)].v[1] * x[2].v[i % 4]; }"),
     0, "shaderStorageBufferArrayNonUniformIndexing"},
    {"structured.hlsl",
     "StructuredBuffer<float2> x[3];\n" HLSL_MAIN "{ y[i] = x[0][i % 2].x * x[1][1].y + sin(x[2][0].y * i); }", 0,
     "shaderStorageBufferArrayDynamicIndexing"},
    {"structs.hlsl",
     "struct Pair { float a, b; }; StructuredBuffer<Pair> x[3];\n" HLSL_MAIN
     "{ y[i] = 0; for (uint k = 0; k < 3; k++) y[i] += x[k][i % 2].a * x[2 - k][1].b; }",
     0, "shaderStorageBufferArrayDynamicIndexing"},
};

static void dispatch(void *kernel)
{
    OK(dshade_dispatch(kernel, 1, 1, 1));
}

START_TEST(each_descriptor_gets_its_gradient)
{
    if (!dshade_device_has(device, readers[_i].feature))
        return;
    size_t channels = readers[_i].channels;
    dshade_kernel *kernel = kernel_of(readers[_i].path, readers[_i].source, "--sampler *=bilinear,clamp");
    dshade_array *twice = channels ? noise(SHAPE(2, 2, channels)) : noise(SHAPE(4)),
                 *once = channels ? noise(SHAPE(2, 4, channels)) : noise(SHAPE(6)), *y = zeros(SHAPE(6));
    BIND(kernel, "x[0]", twice, "x[1]", once, "x[2]", twice, "y", y);
    if (strstr(readers[_i].source, "rows[]"))
        BIND(kernel, "rows[0]", counting(SHAPE(2, 3, 4)));
    expect_derivatives(dispatch, kernel, twice, y, 4e-3);
    expect_derivatives(dispatch, kernel, once, y, 4e-3);
}

START_TEST(uniform_blocks_get_their_gradients)
{
    dshade_kernel *kernel =
        _i ? kernel_of("a.hlsl",
                       "struct Line { float2 ends; }; ConstantBuffer<Line> x[2];\n" HLSL_MAIN
                       "{ y[i] = x[0].ends.x * sin(i * x[1].ends.y); }",
                       "")
           : kernel_of(
                 "a.comp",
                 GLSL(
                     "layout(binding = 0) uniform X { vec2 ends; } x[2]; layout(binding = 1) buffer Y { float y[]; };\n"
                     "void main() { for (int i = 0; i < 6; i++) y[i] = x[0].ends.x * sin(i * x[1].ends.y); }"),
                 "");
    dshade_array *first = noise(SHAPE(2)), *second = noise(SHAPE(2)), *y = zeros(SHAPE(6));
    BIND(kernel, "x[0]", first, "x[1]", second, "y", y);
    expect_derivatives(dispatch, kernel, first, y, 4e-3);
    expect_derivatives(dispatch, kernel, second, y, 4e-3);
}

static void dispatch_two(void *kernels)
{
    dispatch(((dshade_kernel **)kernels)[0]);
    dispatch(((dshade_kernel **)kernels)[1]);
}

START_TEST(gradients_come_back_through_an_array_of_outputs)
{
    dshade_kernel *kernels[] = {
        kernel_of("levels.hlsl",
                  "StructuredBuffer<float> x; RWTexture2D<float> levels[2];\n"
                  "[numthreads(2, 2, 1)] void main(uint2 p : SV_DispatchThreadID) {\n"
                  "    levels[0][p] = sin(x[p.x + 2 * p.y]); if (!any(p)) levels[1][p] = x[0] * x[3]; }",
                  ""),
        kernel_of("sum.hlsl",
                  "Texture2D<float> fine, coarse;\n" HLSL_MAIN
                  "{ y[i] = fine[uint2(i % 2, i / 3)] * coarse[uint2(0, 0)]; }",
                  "")};
    dshade_array *x = noise(SHAPE(4)), *fine = zeros(SHAPE(2, 2)), *coarse = zeros(SHAPE(1, 1)), *y = zeros(SHAPE(6));
    BIND(kernels[0], "x", x, "levels[0]", fine, "levels[1]", coarse);
    BIND(kernels[1], "fine", fine, "coarse", coarse, "y", y);
    expect_derivatives(dispatch_two, kernels, x, y, 4e-3);
}

START_TEST(an_array_may_be_changed_in_place)
{
    dshade_kernel *kernels[] = {
        _i ? kernel_of("a.hlsl",
                       "RWTexture2D<float> x[2];\n"
                       "[numthreads(2, 2, 1)] void main(uint2 p : SV_DispatchThreadID) { x[1][p] = sin(x[1][p] * 3) * "
                       "x[0][p]; }",
                       "")
           : kernel_of(
                 "a.comp",
                 GLSL("layout(local_size_x = 4) in; layout(binding = 0) buffer X { float v[]; } x[2];\n"
                      "void main() { uint i = gl_LocalInvocationIndex; x[1].v[i] = sin(x[1].v[i] * 3) * x[0].v[i]; }"),
                 ""),
        kernel_of("copy.hlsl",
                  "StructuredBuffer<float> x; RWStructuredBuffer<float> y;\n"
                  "[numthreads(4, 1, 1)] void main(uint i : SV_DispatchThreadID) { y[i] = x[i]; }",
                  "")};
    dshade_array *start = noise(SHAPE(4)), *gains = noise(SHAPE(2, 2)), *changed = zeros(SHAPE(2, 2));
    BIND(kernels[0], "x[0]", gains, "x[1]", changed);
    BIND(kernels[1], "x", start, "y", changed);
    expect_derivatives(dispatch_two, (dshade_kernel *[]){kernels[1], kernels[0]}, start, changed, 4e-3);
    expect_derivatives(dispatch_two, (dshade_kernel *[]){kernels[1], kernels[0]}, gains, changed, 4e-3);
}

TCase *descriptor_tests(void)
{
    TCase *tests = create_case("descriptors");
    tcase_add_loop_test(tests, each_descriptor_gets_its_gradient, 0, COUNT_OF(readers));
    tcase_add_loop_test(tests, uniform_blocks_get_their_gradients, 0, 2);
    tcase_add_test(tests, gradients_come_back_through_an_array_of_outputs);
    tcase_add_loop_test(tests, an_array_may_be_changed_in_place, 0, 2);
    return tests;
}
