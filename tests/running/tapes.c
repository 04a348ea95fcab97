// Tapes: what they save, replay, leave out and hand over.
#include "support.h"

enum { CELLS = 64, STATE_BYTES = CELLS * 2 * sizeof(float) };

// A ring of pendulums, each tied to the next.
static const char pendulums[] =
    "StructuredBuffer<float2> now; RWStructuredBuffer<float2> next; float stiffness;\n"
    "[numthreads(64, 1, 1)] void main(uint i : SV_DispatchThreadID) {\n"
    "    float speed = now[i].y + 0.004 * (stiffness * (now[(i + 1) % 64].x - now[i].x) - sin(now[i].x));\n"
    "    next[i] = float2(now[i].x + 0.004 * speed, speed); }";

static double simulate_on_host(const double *start, double stiffness, size_t steps)
{
    double states[2][2 * CELLS], sum = 0;
    memcpy(states[0], start, sizeof *states);
    for (size_t step = 0; step < steps; step++)
        for (size_t i = 0; i < CELLS; i++) {
            const double *now = states[step % 2];
            double *next = states[1 - step % 2];
            next[2 * i + 1] =
                now[2 * i + 1] + 0.004 * (stiffness * (now[(2 * i + 2) % (2 * CELLS)] - now[2 * i]) - sin(now[2 * i]));
            next[2 * i] = now[2 * i] + 0.004 * next[2 * i + 1];
        }
    for (size_t i = 0; i < 2 * CELLS; i++)
        sum += states[steps % 2][i];
    return sum;
}

START_TEST(a_long_simulation_fits_its_budget)
{
    static const struct {
        size_t steps, states, most_runs;
    } plans[] = {{1000, 100, 3}, {200, 0, 1}, {100, 8, 15}};
    size_t steps = plans[_i].steps, budget = plans[_i].states * STATE_BYTES;
    dshade_kernel *kernel = kernel_of("a.hlsl", pendulums, "");
    dshade_array *states[] = {noise(SHAPE(CELLS, 2)), zeros(SHAPE(CELLS, 2))}, *stiffness = array_of(NUMBERS(0.5));
    double *start = numbers_of(states[0]), slopes[2 * CELLS];
    const double step = 1e-5;
    for (size_t i = 0; i < COUNT_OF(slopes); i++) {
        double own = start[i];
        start[i] = own + step;
        slopes[i] = simulate_on_host(start, 0.5, steps);
        start[i] = own - step;
        slopes[i] = (slopes[i] - simulate_on_host(start, 0.5, steps)) / (2 * step);
        start[i] = own;
    }

    dshade_tape *tape = begin_tape(DSHADE_BACKWARD, budget);
    for (size_t i = 0; i < steps; i++) {
        BIND(kernel, "now", states[i % 2], "next", states[1 - i % 2], "stiffness", stiffness);
        OK(dshade_dispatch(kernel, 1, 1, 1));
    }
    const double *end = numbers_of(states[0]);
    go_back(tape, states[0], NULL);
    expect_numbers(__LINE__, dshade_array_gradient(states[0]), 1e-3, slopes, COUNT_OF(slopes));
    expect_numbers(__LINE__, dshade_array_gradient(stiffness), 1e-3,
                   NUMBERS((simulate_on_host(start, 0.5 + step, steps) - simulate_on_host(start, 0.5 - step, steps)) /
                           (2 * step)));
    expect_numbers(__LINE__, states[0], 0, end, 2 * CELLS);
    ck_assert_uint_le(dshade_device_count(device, DSHADE_DISPATCHES), (plans[_i].most_runs + 1) * steps);
    ck_assert_uint_le(dshade_tape_peak_bytes(tape), budget ? budget : steps * STATE_BYTES);
    // The device's own count, less the batches' staging, which is in units of 64 KiB; the rest is states and gradients.
    ck_assert(!budget || dshade_device_count(device, DSHADE_PEAK_BYTES) % (64 << 10) <= budget + 5 * STATE_BYTES);
}

static const char mixing[] = "StructuredBuffer<float> a, b; RWStructuredBuffer<float> y; uint first;\n"
                             "[numthreads(2, 1, 1)] void main(uint i : SV_DispatchThreadID) { y[first + i] = sin(a[i + "
                             "1]) + 0.5 * a[i] * b[2 - i]; }";

// A number on the host, with its slope along each of the first numbers of the arrays.
enum { ARRAYS = 4, LENGTH = 3, INPUTS = ARRAYS * LENGTH };
typedef struct {
    double value, slopes[INPUTS];
} Dual;

static void mix_on_host(const Dual *a, const Dual *b, Dual *y, size_t first)
{
    for (size_t i = 0; i < 2; i++) {
        y[first + i].value = sin(a[i + 1].value) + 0.5 * a[i].value * b[2 - i].value;
        for (size_t k = 0; k < INPUTS; k++)
            y[first + i].slopes[k] = cos(a[i + 1].value) * a[i + 1].slopes[k] +
                                     0.5 * (a[i].slopes[k] * b[2 - i].value + a[i].value * b[2 - i].slopes[k]);
    }
}

// One of: a write by the host, a dispatch that is left out, and an ordinary one. Each dispatch writes a part of an
// array.
static void take_random_step(dshade_tape *tape, dshade_kernel *kernel, dshade_array **arrays, Dual duals[][LENGTH],
                             size_t step)
{
    size_t y = step < ARRAYS ? step : random_below(ARRAYS), kind = step < ARRAYS ? 2 : random_below(24),
           first = random_below(2);
    size_t a = (y + 1 + random_below(ARRAYS - 1)) % ARRAYS, b = (y + 1 + random_below(ARRAYS - 1)) % ARRAYS;
    if (kind == 0) {
        OK(dshade_array_write(arrays[y], DSHADE_FLOAT64, NUMBERS(0.25, 0.25, 0.25)));
    } else {
        BIND(kernel, "a", arrays[a], "b", arrays[b], "y", arrays[y]);
        SET(kernel, "first", (double)first);
        OK(kind == 1 ? dshade_tape_pause(tape) : 0);
        OK(dshade_dispatch(kernel, 1, 1, 1));
        OK(kind == 1 ? dshade_tape_resume(tape) : 0);
        mix_on_host(duals[a], duals[b], duals[y], first);
    }
    for (size_t i = 0; i < LENGTH && kind < 2; i++)
        duals[y][i] = (Dual){.value = kind ? duals[y][i].value : 0.25};
}

START_TEST(random_programs_have_their_gradients_under_any_budget)
{
    dshade_kernel *kernel = kernel_of("a.hlsl", mixing, "");
    for (size_t round = 0; round < 24; round++) {
        dshade_array *arrays[ARRAYS];
        Dual duals[ARRAYS][LENGTH] = {0};
        for (size_t i = 0; i < INPUTS; i++) {
            arrays[i / LENGTH] = i % LENGTH ? arrays[i / LENGTH] : noise(SHAPE(LENGTH));
            duals[i / LENGTH][i % LENGTH].value = numbers_of(arrays[i / LENGTH])[i % LENGTH];
            duals[i / LENGTH][i % LENGTH].slopes[i] = 1;
        }
        size_t budget = round % 4 ? (14 + random_below(24)) * sizeof(float[LENGTH]) : 0;
        dshade_tape *tape = begin_tape(DSHADE_BACKWARD, budget);
        for (size_t step = 0; step < 40; step++)
            take_random_step(tape, kernel, arrays, duals, step);
        BIND(kernel, "a", arrays[1], "b", arrays[2], "y", arrays[0]); // so that the tape sees the host's last writes
        SET(kernel, "first", 0);
        OK(dshade_dispatch(kernel, 1, 1, 1));
        mix_on_host(duals[1], duals[2], duals[0], 0);
        OK(dshade_tape_end(tape));
        for (size_t again = 0; again < 2; again++) {
            OK(dshade_tape_backward(tape, 1, arrays, NULL));
            double slopes[INPUTS];
            for (size_t i = 0; i < INPUTS; i++)
                slopes[i] = duals[0][0].slopes[i] + duals[0][1].slopes[i] + duals[0][2].slopes[i];
            for (size_t i = 0; i < ARRAYS; i++)
                expect_numbers(__LINE__, dshade_array_gradient(arrays[i]), 1e-3, slopes + i * LENGTH, LENGTH);
            OK(dshade_array_write(arrays[1], DSHADE_FLOAT64, NUMBERS(7, 8, 9)));
        }
        ck_assert(!budget || dshade_tape_peak_bytes(tape) <= budget);
    }
}

static const char squaring[] = "StructuredBuffer<float> x; RWStructuredBuffer<float> y;\n"
                               "[numthreads(2, 1, 1)] void main(uint i : SV_DispatchThreadID) { y[i] = x[i] * x[i]; }";

static void square(dshade_kernel *kernel, dshade_array *x, dshade_array *y)
{
    BIND(kernel, "x", x, "y", y);
    OK(dshade_dispatch(kernel, 1, 1, 1));
}

typedef struct {
    dshade_tape *tape;
    dshade_array *x, *y;
    int result;
} Stretch;

// Of y = x^4, by a rule that needs both ends, and that is wrong by a factor of 10 so that it shows.
static int fourth_power_backward(void *data)
{
    const Stretch *stretch = data;
    const double *x = numbers_of(kept(dshade_tape_copy_before(stretch->tape, stretch->x)));
    const double *y = numbers_of(kept(dshade_tape_copy_after(stretch->tape, stretch->y)));
    double *d_x = numbers_of(dshade_array_gradient(stretch->x)), *d_y = numbers_of(dshade_array_gradient(stretch->y));
    for (size_t i = 0; i < 2; i++)
        d_x[i] += 0.4 * y[i] / x[i] * d_y[i];
    OK(dshade_array_write(dshade_array_gradient(stretch->x), DSHADE_FLOAT64, d_x, 2));
    return stretch->result;
}

START_TEST(a_stretch_has_the_backward_pass_that_it_is_given)
{
    dshade_kernel *kernel = kernel_of("a.hlsl", squaring, "");
    dshade_array *a = array_of(NUMBERS(1.001, 0.999)), *b = zeros(SHAPE(2)), *c = zeros(SHAPE(2));
    dshade_tape *tape = begin_tape(DSHADE_BACKWARD, _i * 9 * sizeof(float[2]));
    Stretch stretch = {tape, b, a, 0};
    for (size_t round = 0; round < 3; round++) {
        square(kernel, a, b);
        OK(dshade_tape_begin_stretch(tape));
        square(kernel, b, c);
        square(kernel, c, a);
        OK(dshade_tape_end_stretch(tape, fourth_power_backward, &stretch));
    }
    go_back(tape, a, NULL);
    expect_numbers(__LINE__, dshade_array_gradient(a), 1e-3, NUMBERS(0.512 * pow(1.001, 511), 0.512 * pow(0.999, 511)));
    stretch.result = 3;
    FAILS(dshade_tape_backward(tape, 1, &a, NULL), CALLBACK_FAILED, "gave 3");
}

// Of x0^4 * x1^2, over reused buffers and an image.
START_TEST(hessian_times_a_vector)
{
    dshade_kernel *kernel = kernel_of("a.hlsl", squaring, "");
    dshade_kernel *store = kernel_of(
        "store.comp",
        GLSL("layout(binding = 0) readonly buffer X { float x[]; };\n"
             "layout(binding = 1, r32f) writeonly uniform image2D t; layout(binding = 2) uniform U { float gain; };\n"
             "void main() { imageStore(t, ivec2(0), vec4(gain * x[0] * sqrt(x[1]))); }"),
        "");
    dshade_kernel *load =
        kernel_of("load.comp",
                  GLSL("layout(binding = 0) uniform sampler2D t; layout(binding = 1) buffer Y { float y[]; };\n"
                       "void main() { y[0] = texelFetch(t, ivec2(0), 0).x; y[1] = 0; }"),
                  "");
    dshade_array *x = array_of(NUMBERS(2, 3)), *a = zeros(SHAPE(2)), *b = zeros(SHAPE(2)), *image = zeros(SHAPE(1, 1));
    dshade_tape *tape = begin_tape(DSHADE_SECOND, _i * 96);
    OK(dshade_tape_set_tangent(tape, x, array_of(NUMBERS(1, 10))));
    square(kernel, x, a);
    BIND(store, "x", a, "t", image);
    BIND(load, "t", image, "y", a);
    SET(store, "gain", 1);
    OK(dshade_dispatch(store, 1, 1, 1));
    OK(dshade_dispatch(load, 1, 1, 1));
    square(kernel, a, b);
    go_back(tape, b, NULL);
    HOLDS(b, 144, 0);
    HOLDS(dshade_array_tangent(b), 288 + 960, 0);
    HOLDS(dshade_array_gradient(dshade_array_tangent(x)), 288, 96);
    HOLDS(dshade_array_gradient(x), 432 + 1920, 192 + 320);
}

START_TEST(a_history_that_is_written_once_is_not_copied)
{
    dshade_kernel *kernel = kernel_of("a.hlsl",
                                      "[WriteOnce] RWStructuredBuffer<float> h; uint t;\n"
                                      "[numthreads(1, 1, 1)] void main() { h[t + 1] = h[t] * h[t]; }",
                                      "");
    dshade_array *history = array_of(NUMBERS(1.5, 0, 0, 0));
    dshade_tape *tape = begin_tape(DSHADE_BACKWARD, 0);
    for (int t = 0; t < 3; t++) {
        BIND(kernel, "h", history);
        SET(kernel, "t", t);
        OK(dshade_dispatch(kernel, 1, 1, 1));
    }
    go_back(tape, history, array_of(NUMBERS(0, 0, 0, 1)));
    HOLDS(dshade_array_gradient(history), 8 * pow(1.5, 7), 0, 0, 0);
    ck_assert_uint_eq(dshade_tape_peak_bytes(tape), 0);
}

START_TEST(a_kernel_with_no_derivative_matters_only_in_the_way_of_one)
{
    dshade_kernel *kernel = kernel_of("a.hlsl", squaring, "");
    dshade_kernel *scramble = kernel_of("b.hlsl",
                                        "StructuredBuffer<float> x; RWStructuredBuffer<float> y;\n"
                                        "[numthreads(1, 1, 1)] void main() { y[0] = asfloat(asuint(x[0]) * 3); }",
                                        "");
    dshade_array *x = counting(SHAPE(2)), *y = zeros(SHAPE(2)), *z = zeros(SHAPE(2));
    dshade_tape *tape = begin_tape(DSHADE_BACKWARD, 0);
    square(kernel, x, y);
    square(scramble, y, z);
    go_back(tape, y, NULL);
    HOLDS(dshade_array_gradient(x), 2, 4);
    FAILS(dshade_tape_backward(tape, 1, &z, NULL), WRONG_SHADER, "b.hlsl:2:");

    tape = begin_tape(DSHADE_FORWARD, 0);
    square(scramble, y, z);
    OK(dshade_tape_set_tangent(tape, y, NULL));
    FAILS(dshade_dispatch(scramble, 1, 1, 1), WRONG_SHADER, "b.hlsl:2:");
    OK(dshade_tape_pause(tape));
    OK(dshade_dispatch(scramble, 1, 1, 1));
}

START_TEST(two_tapes_may_share_an_array)
{
    dshade_kernel *kernel = kernel_of("a.hlsl", squaring, "");
    dshade_array *x = counting(SHAPE(2)), *y = zeros(SHAPE(2));
    dshade_tape *first = begin_tape(DSHADE_BACKWARD, 0);
    square(kernel, x, y);
    OK(dshade_tape_end(first));
    dshade_tape *second = begin_tape(DSHADE_BACKWARD, 0);
    square(kernel, y, x);
    go_back(second, x, NULL);
    HOLDS(dshade_array_gradient(y), 2, 8);
    OK(dshade_tape_backward(first, 1, &y, (dshade_array *[]){dshade_array_gradient(y)}));
    HOLDS(dshade_array_gradient(x), 4, 32);
}

START_TEST(a_tape_says_what_is_wrong)
{
    dshade_kernel *kernel = kernel_of("a.hlsl", squaring, "");
    dshade_array *x = counting(SHAPE(2)), *y = counting(SHAPE(2)), *other = zeros(SHAPE(3));
    dshade_tape *tape = begin_tape(DSHADE_BACKWARD, 12);
    FAILS(dshade_tape_begin(tape), WRONG_CALL, "already");
    FAILS(dshade_tape_resume(tape), WRONG_CALL, "not paused");
    BIND(kernel, "x", x, "y", x);
    FAILS(dshade_dispatch(kernel, 1, 1, 1), WRONG_CALL, "cannot be bound to 'x' too");
    square(kernel, x, y);
    FAILS(dshade_tape_backward(tape, 1, &y, NULL), WRONG_CALL, "still recording");
    OK(dshade_tape_end(tape));
    FAILS(dshade_tape_backward(tape, 1, &other, NULL), WRONG_CALL, "not on the tape");
    FAILS(dshade_tape_backward(tape, 1, &y, &other), WRONG_SHAPE, "derivative of shape (3)");
    square(kernel, y, x);
    FAILS(dshade_tape_backward(tape, 1, &y, NULL), NO_MEMORY, "budget of 12 bytes is too small");
}

static void run_chain(void *kernel)
{
    OK(dshade_dispatch(kernel, 2, 1, 1));
}

// The second kernel needs a larger buffer than the first, which then runs with that.
START_TEST(long_loops_get_a_buffer_unasked)
{
    static const char chain[] = "StructuredBuffer<float> x; RWStructuredBuffer<float> y; uint trips;\n"
                                "[numthreads(4, 1, 1)] void main(uint i : SV_DispatchThreadID) {\n"
                                "    STATE v = x[i];\n"
                                "    for (uint k = 0; k < trips + i; k++) v += 0.01 * sin(v + x[k % 8]);\n"
                                "    y[i] = dot(v, v); }";
    dshade_kernel *kernels[] = {kernel_of("a.hlsl", chain, "-DSTATE=float2"),
                                kernel_of("a.hlsl", chain, "-DSTATE=float3")};
    dshade_array *x = noise(SHAPE(8)), *y = zeros(SHAPE(8));
    for (size_t i = 0; i < 3; i++) {
        dshade_kernel *kernel = kernels[i % 2];
        BIND(kernel, "x", x, "y", y);
        SET(kernel, "trips", 150);
        expect_derivatives(run_chain, kernel, x, y, 2e-2);
        bool has_tape = strstr(dshade_kernel_report(kernel, DSHADE_BACKWARD), "\"role\": \"tape\"");
        ck_assert(has_tape != skips_old_lavapipe("it takes a fence for a barrier, so it runs with no tape"));
    }
}

TCase *tape_tests(void)
{
    TCase *tests = create_case("tapes");
    tcase_add_loop_test(tests, a_long_simulation_fits_its_budget, 0, 3);
    tcase_add_test(tests, random_programs_have_their_gradients_under_any_budget);
    tcase_add_loop_test(tests, a_stretch_has_the_backward_pass_that_it_is_given, 0, 2);
    tcase_add_loop_test(tests, hessian_times_a_vector, 0, 2);
    tcase_add_test(tests, a_history_that_is_written_once_is_not_copied);
    tcase_add_test(tests, a_kernel_with_no_derivative_matters_only_in_the_way_of_one);
    tcase_add_test(tests, two_tapes_may_share_an_array);
    tcase_add_test(tests, long_loops_get_a_buffer_unasked);
    tcase_add_test(tests, a_tape_says_what_is_wrong);
    return tests;
}
