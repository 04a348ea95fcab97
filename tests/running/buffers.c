// Buffers, uniforms and constants, by name; and what the device is made to do for them.
#include "support.h"

// A discrete GPU's arrays are reached only through copies.
static const char *const lacks[] = {"", "mapped_arrays,shaderBufferFloat32AtomicAdd,arithmetic"};

static void dispatch_once(void *kernel)
{
    OK(dshade_dispatch(kernel, 1, 1, 1));
}

START_TEST(structs_take_the_layout_of_each_shader)
{
    reopen_without(lacks[_i]);
    dshade_kernel *make = kernel_of("make.hlsl",
                                    "struct Item { float3 place; int id; float2x3 turn; };\n"
                                    "StructuredBuffer<float3> x; RWStructuredBuffer<Item> items;\n"
                                    "[numthreads(2, 1, 1)] void main(uint i : SV_DispatchThreadID) {\n"
                                    "    Item item = {x[i], -int(i), float2x3(x[i], 10 * x[i])}; items[i] = item; }",
                                    "");
    dshade_kernel *use = kernel_of("use.comp",
                                   GLSL("struct Item { float a, b, c; int id; mat3x2 turn; };\n"
                                        "layout(binding = 0, std140) readonly buffer I { Item items[]; };\n"
                                        "layout(binding = 1) buffer Y { float y[]; };\n"
                                        "layout(local_size_x = 2) in; void main() { uint i = gl_LocalInvocationIndex;\n"
                                        "    y[i] = items[i].turn[2][1] * items[i].b + items[i].id; }"),
                                   "");
    dshade_array *x = counting(SHAPE(2, 3)), *items = zeros(SHAPE(2, 10)), *y = zeros(SHAPE(2));
    BIND(make, "x", x, "items", items);
    BIND(use, "items", items, "y", y);
    dshade_tape *tape = begin_tape(DSHADE_BACKWARD, 0);
    dispatch_once(make);
    dispatch_once(use);
    go_back(tape, y, NULL);
    HOLDS(items, 1, 2, 3, 0, 1, 2, 3, 10, 20, 30, 4, 5, 6, -1, 4, 5, 6, 40, 50, 60);
    HOLDS(y, 60, 299);
    HOLDS(dshade_array_gradient(x), 0, 30, 20, 0, 60, 50);
    ck_assert(dshade_array_type(items) == DSHADE_FLOAT64 && dshade_array_type(x) == DSHADE_FLOAT32);
}

START_TEST(uniforms_and_constants_go_by_name)
{
    reopen_without(lacks[_i]);
    dshade_kernel *kernel = kernel_of(
        "a.hlsl",
        "struct Light { float3 colour; uint on; }; struct Scene { Light lights[2]; float2x2 turn; };\n"
        "ConstantBuffer<Scene> scene; cbuffer Rest { float unread; float gain; float2 weights[2]; }; float loose;\n"
        "struct Push { float shift; bool flips; }; [[vk::push_constant]] Push push;\n"
        "[[vk::constant_id(7)]] const int count = 3; Texture2D spare; RWStructuredBuffer<float> y;\n"
        "[numthreads(1, 1, 1)] void main() { y[0] = scene.lights[1].colour.z * scene.lights[1].on;\n"
        "    y[1] = scene.turn[0][1]; y[2] = gain * weights[1].x; y[3] = loose;\n"
        "    y[4] = push.flips ? -push.shift : push.shift; y[5] = count; }",
        "");
    dshade_array *y = zeros(SHAPE(6)), *weights = counting(SHAPE(2, 2)), *push = array_of(NUMBERS(8, 1));
    BIND(kernel, "y", y, "weights", weights, "push", push, "spare", weights);
    SET(kernel, "gain", 5);
    SET(kernel, "loose", 6);
    SET(kernel, "scene.lights", 0);
    SET(kernel, "scene.lights[1].colour", 1, 2, 3);
    SET(kernel, "scene.lights[1].on", 2);
    FAILS(dshade_dispatch(kernel, 1, 1, 1), UNBOUND, "'scene.turn' of a.hlsl has not been set");
    SET(kernel, "scene.turn", 1, 2, 3, 4);
    dispatch_once(kernel);
    HOLDS(y, 6, 2, 15, 6, -8, 3);

    dshade_tape *tape = begin_tape(DSHADE_BACKWARD, 0);
    SET(kernel, "count", 9);
    dispatch_once(kernel);
    SET(kernel, "gain", 100);
    go_back(tape, y, NULL);
    HOLDS(y, 6, 2, 15, 6, -8, 9);
    HOLDS(dshade_array_gradient(weights), 0, 0, 5, 0);
    HOLDS(dshade_array_gradient(push), -1, 0);

    size_t pipelines = dshade_device_count(device, DSHADE_PIPELINES);
    dshade_bind(kernel, "count", NULL);
    dispatch_once(kernel);
    SET(kernel, "count", 9);
    dispatch_once(kernel);
    ck_assert_uint_eq(dshade_device_count(device, DSHADE_PIPELINES), pipelines);
}

START_TEST(a_kernel_may_write_the_next_one_a_uniform)
{
    dshade_kernel *first = kernel_of("a.hlsl",
                                     "StructuredBuffer<float> x; RWStructuredBuffer<float> y;\n"
                                     "[numthreads(1, 1, 1)] void main() { y[0] = x[0] * x[0]; }",
                                     "");
    dshade_kernel *second =
        _i ? kernel_of("b.comp",
                       GLSL("layout(binding = 0) uniform U { float a, b; }; layout(binding = 1) buffer Y { uint count; "
                            "vec2 y[]; };\n"
                            "void main() { y[0] = vec2(a * b, b); count = 7u; }"),
                       "")
           : kernel_of(
                 "b.hlsl",
                 "cbuffer U { float a, b; }; struct D { float b, a; }; [DerivativeOf(U)] RWStructuredBuffer<D> d_U;\n"
                 "RWStructuredBuffer<float2> y; [DerivativeOf(y)] RWStructuredBuffer<float2> d_y; "
                 "RWStructuredBuffer<uint> count;\n"
                 "[numthreads(1, 1, 1)] void main() { y[0] = float2(a * b, b); count[0] = 7; }",
                 "");
    dshade_array *x = array_of(NUMBERS(3)), *a = zeros(SHAPE(1)), *b = array_of(NUMBERS(2)), *y = zeros(SHAPE(2)),
                 *count = zeros(SHAPE(1));
    BIND(first, "x", x, "y", a);
    BIND(second, "a", a, "b", b, "y", y, "count", count);
    dshade_tape *tape = begin_tape(DSHADE_BACKWARD, 0);
    dispatch_once(first);
    dispatch_once(second);
    go_back(tape, y, NULL);
    HOLDS(y, 18, 2);
    HOLDS(count, 7);
    HOLDS(dshade_array_gradient(x), 12);
    HOLDS(dshade_array_gradient(b), 10);
}

START_TEST(references_have_gradients)
{
    dshade_kernel *kernel = kernel_of(
        "a.comp",
        GLSL("#extension GL_EXT_buffer_reference : require\n"
             "layout(buffer_reference) buffer Floats { float v[]; }; layout(local_size_x_id = 0) in;\n"
             "layout(constant_id = 0) const uint THREADS = 1;\n"
             "layout(push_constant) uniform Push { Floats x; float gain; } push;\n"
             "layout(binding = 0) uniform Block { Floats y; };\n"
             "void main() { uint i = gl_LocalInvocationIndex; y.v[i] = push.gain * push.x.v[i] * push.x.v[0]; }"),
        "--wrt x,y");
    dshade_array *x = counting(SHAPE(3)), *y = zeros(SHAPE(3));
    BIND(kernel, "push.x", x, "y", y);
    SET(kernel, "push.gain", 2);
    SET(kernel, "THREADS", 3);
    dispatch_once(kernel);
    HOLDS(y, 2, 4, 6);
    expect_derivatives(dispatch_once, kernel, x, y, 1e-3);
}

START_TEST(registers_may_share_a_number_and_blocks_a_buffer)
{
    if (skips_old_lavapipe("it has no arrays of resources without a length"))
        return;
    dshade_kernel *kernel = kernel_of(
        "a.hlsl",
        "cbuffer C : register(b0) { float gain; }; StructuredBuffer<float> x[2] : register(t0, space40);\n"
        "Buffer<float2> t : register(t0); StructuredBuffer<float> rest[] : register(t0, space1);\n"
        "RWStructuredBuffer<float> y : register(u0); AppendStructuredBuffer<uint> list : register(u1);\n"
        "[numthreads(1, 1, 1)] void main() { y[0] = gain * t[1].x + x[0][0] * x[1][1] + rest[2][0]; list.Append(9); }",
        "");
    dshade_array *x = counting(SHAPE(4)), *y = zeros(SHAPE(1)), *list = zeros(SHAPE(2)),
                 *counter = array_of(NUMBERS(1));
    BIND(kernel, "x[1]", x, "t", x, "y", y, "rest[2]", array_of(NUMBERS(100)), "rest[0]", x, "list", list,
         "counter.var.list", counter);
    SET(kernel, "gain", 10);
    SET(kernel, "x[0]", 3);
    FAILS(dshade_dispatch(kernel, 1, 1, 1), UNBOUND, "nothing is bound to 'rest[1]'");
    BIND(kernel, "rest[1]", x);
    dispatch_once(kernel);
    HOLDS(y, 136);
    HOLDS(list, 0, 9);
    HOLDS(counter, 2);

    kernel = kernel_of(
        "a.comp",
        GLSL("layout(binding = 0) readonly buffer A { float x[]; };\n"
             "layout(binding = 0) readonly buffer B { uint bits[]; }; layout(binding = 1) buffer Y { float y[]; };\n"
             "void main() { y[0] = x[1] + float(bits[0] >> 23); }"),
        "");
    BIND(kernel, "x", x, "y", y);
    dispatch_once(kernel);
    HOLDS(y, 129);
}

START_TEST(words_and_halves_have_gradients)
{
    dshade_kernel *kernel =
        kernel_of("a.hlsl",
                  "ByteAddressBuffer x; StructuredBuffer<uint> packed; StructuredBuffer<half> h; RWBuffer<float2> y;\n"
                  "[numthreads(1, 1, 1)] void main() { float a = asfloat(x.Load(4)); y[0] = float2(a * a, "
                  "f16tof32(packed[0] >> 16) * h[2]); }",
                  "-enable-16bit-types");
    dshade_array *x = counting(SHAPE(2)), *h = counting(SHAPE(3)), *y = zeros(SHAPE(2));
    dshade_array *packed = kept(dshade_array_create(device, DSHADE_FLOAT16, SHAPE(2), (uint16_t[]){0x3c00, 0x4500}));
    BIND(kernel, "x", x, "h", h, "y", y);
    OK(dshade_bind_bits(kernel, "packed", packed));
    dshade_tape *tape = begin_tape(DSHADE_BACKWARD, 0);
    dispatch_once(kernel);
    go_back(tape, y, NULL);
    HOLDS(y, 4, 15);
    HOLDS(dshade_array_gradient(x), 0, 4);
    HOLDS(dshade_array_gradient(packed), 0, 3);
    HOLDS(dshade_array_gradient(h), 0, 0, 5);
    ck_assert(dshade_array_type(h) == DSHADE_FLOAT16);
}

START_TEST(every_half_and_long_integer_comes_back)
{
    static uint16_t halves[1 << 16], again[1 << 16];
    for (size_t i = 0; i < COUNT_OF(halves); i++)
        halves[i] = (i & 0x7fff) > 0x7c00 ? 0 : (uint16_t)i;
    dshade_array *floats = zeros(SHAPE(COUNT_OF(halves)));
    OK(dshade_array_write(floats, DSHADE_FLOAT16, halves, COUNT_OF(halves)));
    OK(dshade_array_read(floats, DSHADE_FLOAT16, again, COUNT_OF(again)));
    ck_assert_mem_eq(halves, again, sizeof halves);
    ck_assert(numbers_of(floats)[1] == 0x1p-24 && numbers_of(floats)[0xfbff] == -65504);
    OK(dshade_array_read(array_of(NUMBERS(2049, 2051, 65520, 0x1p-25)), DSHADE_FLOAT16, again, 4));
    ck_assert_mem_eq(again, ((uint16_t[]){0x6800, 0x6802, 0x7c00, 0}), 8);

    uint64_t large = 0;
    dshade_array *longs = kept(dshade_array_create(device, DSHADE_INT64, 0, NULL, &(int64_t){INT64_MAX}));
    OK(dshade_array_read(longs, DSHADE_UINT64, &large, 1));
    ck_assert(large == INT64_MAX);
    FAILS(dshade_array_write(longs, DSHADE_UINT64, &(uint64_t){large + 1}, 1), WRONG_TYPE, "int64 cannot hold");
}

static const char doubling[] =
    GLSL("layout(binding = 0) readonly buffer X { float x[]; };\n"
         "layout(binding = 1) buffer Y { float y[]; }; layout(binding = 2) uniform U { float gain; };\n"
         "layout(local_size_x = 4) in; void main() { y[gl_GlobalInvocationID.x] = gain * x[0]; }");

START_TEST(only_dispatches_that_depend_on_each_other_get_a_barrier)
{
    dshade_kernel *kernel = kernel_of("a.comp", doubling, "");
    dshade_array *x = counting(SHAPE(4)), *ys[8];
    for (size_t round = 0; round < 2; round++) { // the first brings the arrays to the device
        size_t barriers = dshade_device_count(device, DSHADE_BARRIERS),
               batches = dshade_device_count(device, DSHADE_SUBMISSIONS);
        for (size_t i = 0; i < COUNT_OF(ys); i++) {
            BIND(kernel, "x", x, "y", round ? ys[i] : (ys[i] = zeros(SHAPE(4))));
            SET(kernel, "gain", (double)i);
            dispatch_once(kernel);
        }
        BIND(kernel, "x", ys[3], "y", ys[0]);
        dispatch_once(kernel);
        HOLDS(ys[0], 21, 21, 21, 21);
        if (round) {
            ck_assert_uint_le(dshade_device_count(device, DSHADE_BARRIERS) - barriers, 2);
            ck_assert_uint_eq(dshade_device_count(device, DSHADE_SUBMISSIONS) - batches, 1);
        }
    }
}

START_TEST(derivatives_suit_the_device)
{
    reopen_without(lacks[_i]);
    dshade_kernel *kernel = kernel_of("a.comp", doubling, "");
    dshade_array *x = counting(SHAPE(1)), *y = zeros(SHAPE(4));
    BIND(kernel, "x", x, "y", y);
    SET(kernel, "gain", 2);
    expect_derivatives(dispatch_once, kernel, x, y, 1e-3);
    const char *report = dshade_kernel_report(kernel, DSHADE_BACKWARD);
    ck_assert(!strstr(report, "AtomicAdd") == !dshade_device_has(device, "shaderBufferFloat32AtomicAdd"));
    ck_assert((strstr(report, "arithmetic") == NULL) == _i);
}

START_TEST(arrays_and_dispatches_may_be_empty)
{
    dshade_kernel *kernel = kernel_of(
        "a.comp",
        GLSL("layout(binding = 0) readonly buffer X { float x[]; };\n"
             "layout(binding = 1) buffer Y { float y[]; }; void main() { y[0] += x.length() > 0 ? x[0] : 7.0; }"),
        "");
    dshade_array *x = zeros(SHAPE(0, 3)), *y = zeros(SHAPE(1));
    BIND(kernel, "x", x, "y", y);
    dshade_tape *tape = begin_tape(DSHADE_BACKWARD, 0);
    OK(dshade_dispatch(kernel, 0, 1, 1));
    dispatch_once(kernel);
    go_back(tape, y, NULL);
    HOLDS(y, 7);
    OK(dshade_array_read(dshade_array_gradient(x), DSHADE_FLOAT32, NULL, 0));
}

START_TEST(modules_may_be_compiled_before)
{
    dshade_kernel *kernel = NULL;
    for (size_t pass = 0; pass < 2; pass++) {
        const char *arguments[] = {"a.comp",    "-o",       "a.spv", "--report-json", "a.json",
                                   "--atomics", "exchange", "--bwd", "main"};
        dshade_job *job = dshade_create();
        dshade_set_source(job, doubling, strlen(doubling));
        ck_assert(dshade_compile(job, pass ? 9 : 5, arguments) == DSHADE_DONE);
        size_t bytes;
        const char *spirv = dshade_result(job, DSHADE_OUTPUT, &bytes),
                   *report = dshade_result(job, DSHADE_REPORT_JSON, NULL);
        if (pass)
            OK(dshade_kernel_load_derivative(kernel, spirv, bytes, report));
        else
            kernel = dshade_kernel_load(device, spirv, bytes, report);
        ck_assert(!dshade_kernel_load(device, report, 64, report));
        ck_assert(!dshade_kernel_load(device, spirv, bytes, "{"));
        FAILED(WRONG_CALL, "no complete report");
        dshade_destroy(job);
    }
    dshade_array *x = counting(SHAPE(1)), *y = zeros(SHAPE(4));
    BIND(kernel, "x", x, "y", y);
    SET(kernel, "gain", 2);
    dshade_tape *tape = begin_tape(DSHADE_BACKWARD, 0);
    dispatch_once(kernel);
    dshade_kernel_release(kernel);
    go_back(tape, y, NULL);
    HOLDS(dshade_array_gradient(x), 8);
}

TCase *buffer_tests(void)
{
    TCase *tests = create_case("buffers");
    tcase_add_loop_test(tests, structs_take_the_layout_of_each_shader, 0, COUNT_OF(lacks));
    tcase_add_loop_test(tests, uniforms_and_constants_go_by_name, 0, COUNT_OF(lacks));
    tcase_add_loop_test(tests, a_kernel_may_write_the_next_one_a_uniform, 0, 2);
    tcase_add_test(tests, arrays_and_dispatches_may_be_empty);
    tcase_add_test(tests, references_have_gradients);
    tcase_add_test(tests, registers_may_share_a_number_and_blocks_a_buffer);
    tcase_add_test(tests, words_and_halves_have_gradients);
    tcase_add_test(tests, every_half_and_long_integer_comes_back);
    tcase_add_test(tests, only_dispatches_that_depend_on_each_other_get_a_barrier);
    tcase_add_loop_test(tests, derivatives_suit_the_device, 0, COUNT_OF(lacks));
    tcase_add_test(tests, modules_may_be_compiled_before);
    return tests;
}
