// The derivatives of fragment shaders, against finite differences of what they draw. Each shader is drawn over the
// whole frame, and over seeded triangles that hide each other, lie at equal depths, and leave most quads with helper
// lanes.
#include "support.h"

enum { ROWS = 7, COLUMNS = 9, TRIANGLES = 6, VERTICES = 3 * TRIANGLES };

// Each has the uniform k, the texture t and the inputs uv and shade, and gives y. Only uv decides what is discarded.
#define GLSL_HEAD                                                                                                      \
    "layout(binding = 0) uniform Look { vec4 k; }; layout(binding = 1) uniform sampler2D t;\n"                         \
    "layout(location = 0) in vec2 uv; layout(location = 1) in vec2 shade; layout(location = 0) out vec3 y;\n"
#define HLSL_HEAD                                                                                                      \
    "float4 k; Texture2D t; SamplerState s; struct Pixel { float2 uv : TEXCOORD0; float2 shade : TEXCOORD1; };\n"

enum { OF_UNIFORM = 1, OF_TEXTURE = 2, OF_VERTICES = 4, OF_ONE_INPUT = 8 };

typedef struct Subject {
    const char *path, *source, *flags;
    unsigned derivatives;
} Subject;

static const Subject subjects[] = {
    {"discard.frag",
     GLSL(GLSL_HEAD
          "vec3 cut(vec3 c) { if (uv.x > 0.6) discard; return c * sqrt(0.6 - uv.x + k.w * 0.1); }\n"
          "void main() { y = cut(k.xyz * texelFetch(t, ivec2(uv), 0).xyz) * shade.xyx * inversesqrt(0.7 - uv.x); }"),
     "--wrt k,t,shade", OF_UNIFORM | OF_TEXTURE | OF_VERTICES | OF_ONE_INPUT},
    {"clip.hlsl",
     HLSL_HEAD
     "void main(Pixel p, out float3 y : SV_Target) {\n"
     "    clip(0.6 - p.uv.x); y = k.xyz * t.Sample(s, p.uv).xyz * p.shade.xyx * sqrt(0.6 - p.uv.x + k.w * 0.1); }",
     "--wrt k,t,shade --sampler *=bilinear,clamp", OF_UNIFORM | OF_TEXTURE | OF_VERTICES},
    {"depth.frag", GLSL(GLSL_HEAD "void main() { y = k.xyz * shade.xyy; gl_FragDepth = 1.0 - gl_FragCoord.z; }"),
     "--wrt k,shade", OF_UNIFORM | OF_VERTICES},
    {"bumps.frag",
     GLSL(GLSL_HEAD "void main() {\n"
                    "    float h = textureLod(t, uv, 0.0).x * k.x * shade.x;\n"
                    "    y = 9.0 * vec3(dFdx(h), dFdyFine(h * h) * k.y, dFdxCoarse(h * k.z) * h); }"),
     "--wrt k,t,shade --sampler *=bilinear,clamp", OF_UNIFORM | OF_TEXTURE | OF_ONE_INPUT},
    {"bumps.hlsl",
     HLSL_HEAD "void main(Pixel p, out float3 y : SV_Target) {\n"
               "    float h = t.SampleLevel(s, p.uv, 0).x * k.x; y = float3(ddx(h), ddy_fine(h * h) * k.y, h); }",
     "--sampler *=bilinear,clamp", OF_UNIFORM | OF_TEXTURE},
    {"divergent.frag",
     GLSL(GLSL_HEAD "void main() {\n"
                    "    float h = uv.y, w = k.w, texel = texelFetch(t, ivec2(1, 0), 0).y;\n"
                    "    if (int(gl_FragCoord.x + gl_FragCoord.y) % 3 > 0) h += sin(h * k.x) * texel; else h *= w;\n"
                    "    y = vec3(dFdxFine(h), dFdy(h), h); if (uv.x > 0.7) discard; }"),
     "", OF_UNIFORM | OF_TEXTURE},
    {"es.frag",
     "#version 310 es\nprecision highp float;\n" GLSL_HEAD "void main() { y = k.xyz * shade.xyx * shade.y; }",
     "--wrt k,shade", OF_UNIFORM | OF_VERTICES},
};

typedef struct Scene {
    dshade_kernel *kernel;
    dshade_array *y, *depth;
} Scene;

static dshade_array *full_of(double number, size_t rank, const size_t *shape)
{
    dshade_array *array = zeros(rank, shape);
    double *numbers = numbers_of(array);
    for (size_t i = 0; i < dshade_array_count(array); i++)
        numbers[i] = number;
    OK(dshade_array_write(array, DSHADE_FLOAT64, numbers, dshade_array_count(array)));
    return array;
}

static void clear_frame(const Scene *scene)
{
    double far[ROWS * COLUMNS];
    for (size_t i = 0; i < COUNT_OF(far); i++)
        far[i] = 1;
    OK(dshade_array_write(scene->y, DSHADE_FLOAT32, NULL, dshade_array_count(scene->y)));
    if (scene->depth)
        OK(dshade_array_write(scene->depth, DSHADE_FLOAT64, far, COUNT_OF(far)));
}

static void draw_scene(void *data)
{
    const Scene *scene = data;
    clear_frame(scene);
    OK(dshade_draw(scene->kernel));
}

// The triangles take three depths in turn. Their corners are at sixteenths of pixels, which any rasterizer keeps.
static dshade_array *seeded_triangles(void)
{
    double corners[VERTICES][4];
    for (int i = 0; i < VERTICES; i++) {
        double w = 1 << random_below(2);
        corners[i][0] = w * (random_below(16 * COLUMNS) / (8.0 * COLUMNS) - 1);
        corners[i][1] = w * (random_below(16 * ROWS) / (8.0 * ROWS) - 1);
        corners[i][2] = w * (double[]){0.5, 0.25, 0.75}[i / 3 % 3];
        corners[i][3] = w;
    }
    return kept(dshade_array_create(device, DSHADE_FLOAT64, SHAPE(VERTICES, 4), corners));
}

static Scene scene_of(const Subject *subject, bool has_mesh, bool has_depth)
{
    Scene scene = {kernel_of(subject->path, subject->source, subject->flags), zeros(SHAPE(ROWS, COLUMNS, 3)),
                   has_depth ? zeros(SHAPE(ROWS, COLUMNS)) : NULL};
    BIND(scene.kernel, "y", scene.y, "@depth", scene.depth);
    if (has_mesh)
        BIND(scene.kernel, "@positions", seeded_triangles(), "uv", noise(SHAPE(VERTICES, 2)));
    return scene;
}

static Expectation *expectation_for_quads(void)
{
    return skips_old_lavapipe("its helper lanes read 0 from storage buffers, so only the backward derivative is judged")
               ? expect_gradient
               : expect_derivatives;
}

// The frame alone, a mesh with no depth test, and a mesh with one.
START_TEST(derivatives_are_those_of_the_picture)
{
    const Subject *subject = &subjects[_i / 3];
    bool has_mesh = _i % 3 > 0;
    bool uses_quads = strstr(subject->source, "dFdx") || strstr(subject->source, "ddx");
    bool has_many_loops = strstr(subject->source, "t.Sample("); // HLSL adds each channel of each texel in a loop.
    if (has_many_loops &&
        skips_old_lavapipe("each loop of a fragment shader doubles the time that it takes to compile"))
        return;
    Expectation *expect = uses_quads ? expectation_for_quads() : expect_derivatives;
    Scene scene = scene_of(subject, has_mesh, _i % 3 > 1);
    dshade_array *inputs[] = {noise(SHAPE(4)), noise(SHAPE(2, 2, 4)), noise(SHAPE(has_mesh ? VERTICES : 3, 2)),
                              noise(SHAPE(2))};
    BIND(scene.kernel, "k", inputs[0], "t", inputs[1]);
    for (size_t i = 0; i < COUNT_OF(inputs); i++) {
        BIND(scene.kernel, "shade", inputs[i < 3 && subject->derivatives & OF_VERTICES ? 2 : 3]);
        if (subject->derivatives >> i & 1)
            expect(draw_scene, &scene, inputs[i], scene.y, 4e-3);
    }
}

// The frame's helper lanes take the fewest trips, since lavapipe ends a loop once the real lanes have left it.
START_TEST(lanes_of_a_quad_take_different_trips)
{
    Expectation *expect = expectation_for_quads();
    Subject subject = {"a.frag",
                       GLSL(GLSL_HEAD
                            "float field(float x, int i) { return sin(x * k[i]) * texelFetch(t, ivec2(1, 0), 0).y; }\n"
                            "void main() {\n"
                            "    float h = uv.y; int trips = 3 - int(gl_FragCoord.x) % 2 - int(gl_FragCoord.y) % 2;\n"
                            "    for (int i = 0; i < trips; i++) h += field(h, i);\n"
                            "    y = vec3(dFdxFine(h), dFdy(h), h); }"),
                       "", 0};
    Scene scene = scene_of(&subject, false, false);
    dshade_array *k = noise(SHAPE(4)), *t = noise(SHAPE(2, 2, 4));
    BIND(scene.kernel, "k", k, "t", t, "shade", zeros(SHAPE(2)));
    expect(draw_scene, &scene, k, scene.y, 4e-3);
    expect(draw_scene, &scene, t, scene.y, 4e-3);
}

START_TEST(the_level_of_a_sample_has_a_gradient)
{
    Subject subject = {
        "a.frag", GLSL(GLSL_HEAD "void main() { y = textureGrad(t, vec2(0.5), dFdx(uv * k.x) * 3.0, vec2(0)).xyz; }"),
        "--wrt k --sampler *=trilinear,clamp", 0};
    Scene scene = scene_of(&subject, false, false);
    float texels[4 * 4 + 2 * 2 + 1] = {[16] = 1, 1, 1, 1, 1};
    dshade_array *k = full_of(1, SHAPE(4));
    BIND(scene.kernel, "k", k, "t",
         kept(dshade_array_create_levels(device, DSHADE_FLOAT32, SHAPE(4, 4, 1), 2, 3, texels)));
    dshade_tape *tape = begin_tape(DSHADE_BACKWARD, 0);
    draw_scene(&scene);
    go_back(tape, scene.y, NULL);
    // Each pixel shows its level, log2(k.x * 3 * 4 / COLUMNS). The last column's quads are half helpers.
    expect_numbers(__LINE__, dshade_array_gradient(k), 1e-3, NUMBERS(ROWS * COLUMNS / log(2), 0, 0, 0));
}

typedef struct Passes {
    dshade_kernel *kernels[3];
    dshade_array *picture;
} Passes;

static void draw_passes(void *data)
{
    const Passes *passes = data;
    OK(dshade_array_write(passes->picture, DSHADE_FLOAT32, NULL, dshade_array_count(passes->picture)));
    for (size_t i = 0; i < COUNT_OF(passes->kernels); i++)
        OK(dshade_draw(passes->kernels[i]));
}

// The picture has two, three or four channels, of which the first pass gives three and the second all.
START_TEST(passes_draw_over_each_other_and_sample_that)
{
    Passes passes = {
        {kernel_of("a.frag", GLSL(GLSL_HEAD "void main() { y = k.xyz * uv.xyx; }"), ""),
         kernel_of("b.hlsl",
                   "float4 k; float4 main(float4 at : SV_Position) : SV_Target { clip(at.x - at.y); return k * k; }",
                   ""),
         kernel_of("c.frag", GLSL(GLSL_HEAD "void main() { vec4 c = texture(t, uv.yx); y = c.xyz * c.wxy; }"),
                   "--sampler *=bilinear,clamp")},
        .picture = zeros(SHAPE(3, 4, _i))};
    dshade_array *k = noise(SHAPE(4)), *y = zeros(SHAPE(2, 3, 3));
    BIND(passes.kernels[0], "k", k, "y", passes.picture);
    BIND(passes.kernels[1], "k", k, "SV_Target", passes.picture);
    BIND(passes.kernels[2], "t", passes.picture, "y", y);
    expect_derivatives(draw_passes, &passes, k, y, 4e-3);
}

START_TEST(arrays_blocks_and_matrices_are_taken_apart)
{
    Subject subject = {
        "a.frag",
        GLSL(
            "layout(location = 0) in vec2 uv; layout(location = 0) out vec3 y; layout(location = 1) out vec2 more[2];\n"
            "layout(location = 1) in Block { flat float a; noperspective vec2 b; mat2x3 m; } block;\n"
            "void main() { y = block.m * block.b; more[0] = uv; more[1] = block.a * y.xz; }"),
        "--wrt block", 0};
    Scene scene = scene_of(&subject, true, true);
    dshade_array *block = noise(SHAPE(VERTICES, 9)), *second = zeros(SHAPE(ROWS, COLUMNS, 2));
    double order[VERTICES];
    for (int i = 0; i < VERTICES; i++)
        order[i] = (i + 4) % (VERTICES - 1);
    BIND(scene.kernel, "block", block, "more[0]", zeros(SHAPE(ROWS, COLUMNS, 2)), "more[1]", second, "@indices",
         array_of(order, VERTICES));
    expect_derivatives(draw_scene, &scene, block, second, 4e-3);
}

START_TEST(a_depth_that_the_shader_gives_has_a_gradient)
{
    Subject subject = {"a.hlsl",
                       HLSL_HEAD "struct Targets { float3 y : SV_Target; float z : SV_Depth; };\n"
                                 "Targets main(Pixel p) { Targets all = {k.xyz, k.x * k.y * p.uv.x}; return all; }",
                       "", 0};
    Scene scene = scene_of(&subject, false, true);
    dshade_array *k = noise(SHAPE(4));
    BIND(scene.kernel, "k", k);
    expect_derivatives(draw_scene, &scene, k, scene.depth, 4e-3);
}

typedef struct Sums {
    Scene scene;
    dshade_array *sums;
} Sums;

static void draw_sums(void *data)
{
    Sums *sums = data;
    OK(dshade_array_write(sums->sums, DSHADE_FLOAT32, NULL, dshade_array_count(sums->sums)));
    draw_scene(&sums->scene);
}

// Hidden fragments store too, and discarded ones only until then. Debian 12's lavapipe would skip the hidden ones if
// all their atomics were on floats.
START_TEST(what_a_fragment_stores_has_a_gradient)
{
    Subject subject = {
        "a.frag",
        GLSL("#extension GL_EXT_shader_atomic_float : require\n" GLSL_HEAD
             "layout(binding = 2) buffer Sums { float sums[]; }; layout(binding = 3) buffer Count { uint count; };\n"
             "void cut() { if (uv.x > 0.6) discard; }\n"
             "void main() {\n"
             "    atomicAdd(count, 1u); atomicAdd(sums[0], k.x * uv.y); cut();\n"
             "    atomicAdd(sums[1], k.y * k.z); y = k.xyw; }"),
        "", 0};
    Sums sums = {scene_of(&subject, true, true), zeros(SHAPE(2))};
    dshade_array *k = noise(SHAPE(4));
    BIND(sums.scene.kernel, "k", k, "shade", zeros(SHAPE(2)), "sums", sums.sums, "count", zeros(SHAPE(1)));
    expect_derivatives(draw_sums, &sums, k, sums.sums, 4e-3);
}

START_TEST(what_would_be_wrong_is_refused)
{
    Scene scene = scene_of(&subjects[3], true, true);
    BIND(scene.kernel, "k", noise(SHAPE(4)), "t", noise(SHAPE(2, 2, 4)), "shade", noise(SHAPE(VERTICES, 2)));
    dshade_tape *tape = begin_tape(DSHADE_BACKWARD, 0);
    draw_scene(&scene);
    OK(dshade_tape_end(tape));
    FAILS(dshade_tape_backward(tape, 1, &scene.y, NULL), UNSUPPORTED, "each vertex of 'shade'");

    scene.y = kept(dshade_array_create(device, DSHADE_UINT8, SHAPE(ROWS, COLUMNS, 3), NULL));
    BIND(scene.kernel, "y", scene.y, "shade", noise(SHAPE(2)));
    tape = begin_tape(DSHADE_BACKWARD, 0);
    draw_scene(&scene);
    OK(dshade_tape_end(tape));
    FAILS(dshade_tape_backward(tape, 1, &scene.y, NULL), WRONG_TYPE, "array of floats");
    ck_assert(!dshade_kernel_report(scene.kernel, DSHADE_SECOND));
    FAILED(UNSUPPORTED, "second derivatives");
}

TCase *fragment_tests(void)
{
    TCase *tests = create_case("fragments");
    tcase_add_loop_test(tests, derivatives_are_those_of_the_picture, 0, 3 * COUNT_OF(subjects));
    tcase_add_test(tests, lanes_of_a_quad_take_different_trips);
    tcase_add_test(tests, the_level_of_a_sample_has_a_gradient);
    tcase_add_loop_test(tests, passes_draw_over_each_other_and_sample_that, 2, 5);
    tcase_add_test(tests, arrays_blocks_and_matrices_are_taken_apart);
    tcase_add_test(tests, a_depth_that_the_shader_gives_has_a_gradient);
    tcase_add_test(tests, what_a_fragment_stores_has_a_gradient);
    tcase_add_test(tests, what_would_be_wrong_is_refused);
    return tests;
}
