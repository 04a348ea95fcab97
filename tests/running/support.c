#include "support.h"

#include <stdarg.h>
#include <stdio.h>

enum { MOST_KEPT = 4096, MOST_FLAGS = 16, SECONDS = 120 };

dshade_device *device;

static struct {
    dshade_kernel *kernel;
    dshade_array *array;
    dshade_tape *tape;
    void *memory;
} owned[MOST_KEPT];
static size_t owned_count;

static size_t next_owned(void)
{
    ck_assert(owned_count < MOST_KEPT);
    return owned_count++;
}

static void open_device(void)
{
    device = dshade_device_open(NULL);
    ck_assert_msg(device, "%s", dshade_last_message());
}

// The device goes first, which its handles must outlast.
static void close_device(void)
{
    dshade_device_release(device);
    for (size_t i = 0; i < owned_count; i++) {
        dshade_kernel_release(owned[i].kernel);
        dshade_array_release(owned[i].array);
        dshade_tape_release(owned[i].tape);
        free(owned[i].memory);
    }
    memset(owned, 0, sizeof owned);
    owned_count = 0;
}

bool skips_old_lavapipe(const char *reason)
{
    bool is_old = strstr(dshade_device_name(device), "llvmpipe (LLVM 15.");
    if (is_old)
        printf("SKIP %s on Debian 12's lavapipe: %s\n", tcase_name(), reason);
    return is_old;
}

void reopen_without(const char *names)
{
    close_device();
    setenv("DSHADE_WITHOUT", names, 1);
    open_device();
}

static void *memory_for(size_t bytes)
{
    return owned[next_owned()].memory = calloc(bytes, 1);
}

dshade_kernel *kernel_of(const char *path, const char *source, const char *flags)
{
    const char *words[MOST_FLAGS];
    size_t count = 0;
    char *copy = memcpy(memory_for(strlen(flags) + 1), flags, strlen(flags));
    for (char *word = strtok(copy, " "); word; word = strtok(NULL, " "))
        words[count++] = word;
    dshade_kernel *kernel = dshade_kernel_compile(device, path, source, NULL, count, words);
    ck_assert_msg(kernel, "%.2000s", dshade_last_message());
    return owned[next_owned()].kernel = kernel;
}

dshade_array *kept(dshade_array *array)
{
    ck_assert_msg(array, "%s", dshade_last_message());
    return owned[next_owned()].array = array;
}

dshade_tape *begin_tape(dshade_pass pass, size_t budget)
{
    dshade_tape *tape = owned[next_owned()].tape = dshade_tape_create(device, pass, budget);
    OK(dshade_tape_begin(tape));
    return tape;
}

dshade_array *zeros(size_t rank, const size_t *shape)
{
    return kept(dshade_array_create(device, DSHADE_FLOAT32, rank, shape, NULL));
}

unsigned random_below(unsigned end)
{
    static uint32_t state;
    state = state * 1664525U + 1013904223U;
    return (state >> 8) % end;
}

static dshade_array *filled(size_t rank, const size_t *shape, bool is_noise)
{
    dshade_array *array = zeros(rank, shape);
    double *numbers = numbers_of(array);
    for (size_t i = 0; i < dshade_array_count(array); i++)
        numbers[i] = is_noise ? 0.1 + random_below(800) / 1000.0 : (double)i + 1;
    OK(dshade_array_write(array, DSHADE_FLOAT64, numbers, dshade_array_count(array)));
    return array;
}

dshade_array *counting(size_t rank, const size_t *shape)
{
    return filled(rank, shape, false);
}

dshade_array *noise(size_t rank, const size_t *shape)
{
    return filled(rank, shape, true);
}

dshade_array *array_of(const double *numbers, size_t count)
{
    return kept(dshade_array_create(device, DSHADE_FLOAT64, 1, &count, numbers));
}

void bind_all(dshade_kernel *kernel, ...)
{
    va_list pairs;
    va_start(pairs, kernel);
    bool is_bound = true;
    for (const char *name; is_bound && (name = va_arg(pairs, const char *));)
        is_bound = !dshade_bind(kernel, name, va_arg(pairs, dshade_array *));
    va_end(pairs);
    if (!is_bound)
        ck_abort_msg("%s", dshade_last_message());
}

double *numbers_of(dshade_array *array)
{
    double *numbers = memory_for(dshade_array_count(array) * sizeof *numbers);
    OK(dshade_array_read(array, DSHADE_FLOAT64, numbers, dshade_array_count(array)));
    return numbers;
}

void expect_numbers(int line, dshade_array *array, double tolerance, const double *wanted, size_t count)
{
    const double *got = numbers_of(array);
    ck_assert_msg(count == dshade_array_count(array), "line %d: %zu numbers", line, dshade_array_count(array));
    for (size_t i = 0; i < count; i++)
        if (!(fabs(got[i] - wanted[i]) <= tolerance * (1 + fabs(wanted[i]))))
            ck_abort_msg("line %d: number %zu is %.9g, not %.9g", line, i, got[i], wanted[i]);
}

void go_back(dshade_tape *tape, dshade_array *output, dshade_array *seed)
{
    OK(dshade_tape_end(tape));
    OK(dshade_tape_backward(tape, 1, &output, &seed));
}

static double dot(const double *a, const double *b, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

static void expect_slopes(Program *run, void *data, dshade_array *input, dshade_array *output, double tolerance,
                          bool has_forward)
{
    const double step = 1.0 / 256;
    size_t inputs = dshade_array_count(input), outputs = dshade_array_count(output);
    dshade_array *seed = noise(1, &outputs), *direction = noise(1, &inputs);
    double *start = numbers_of(input), *weights = numbers_of(seed), *slopes = numbers_of(direction);
    for (size_t i = 0; i < inputs; i++) {
        double own = start[i], sums[2];
        for (int side = 0; side < 2; side++) {
            start[i] = own + (side ? step : -step);
            OK(dshade_array_write(input, DSHADE_FLOAT64, start, inputs));
            run(data);
            sums[side] = dot(numbers_of(output), weights, outputs);
        }
        start[i] = own;
        slopes[i] = (sums[1] - sums[0]) / (2 * step);
    }
    ck_assert_msg(dot(slopes, slopes, inputs) > 0.01, "there is no gradient to judge");

    OK(dshade_array_write(input, DSHADE_FLOAT64, start, inputs));
    dshade_tape *tape = begin_tape(DSHADE_BACKWARD, 0);
    run(data);
    go_back(tape, output, seed);
    expect_numbers(__LINE__, dshade_array_gradient(input), tolerance, slopes, inputs);

    OK(dshade_array_write(input, DSHADE_FLOAT64, start, inputs));
    if (!has_forward)
        return;
    tape = begin_tape(DSHADE_FORWARD, 0);
    OK(dshade_tape_set_tangent(tape, input, direction));
    run(data);
    OK(dshade_tape_end(tape));
    double wanted = dot(slopes, numbers_of(direction), inputs);
    ck_assert_double_eq_tol(dot(numbers_of(dshade_array_tangent(output)), weights, outputs), wanted,
                            tolerance * (1 + fabs(wanted)));
    OK(dshade_array_write(input, DSHADE_FLOAT64, start, inputs));
}

void expect_derivatives(Program *run, void *data, dshade_array *input, dshade_array *output, double tolerance)
{
    expect_slopes(run, data, input, output, tolerance, true);
}

void expect_gradient(Program *run, void *data, dshade_array *input, dshade_array *output, double tolerance)
{
    expect_slopes(run, data, input, output, tolerance, false);
}

TCase *create_case(const char *name)
{
    TCase *tests = tcase_create(name);
    tcase_set_timeout(tests, SECONDS);
    tcase_add_checked_fixture(tests, open_device, close_device);
    return tests;
}

Suite *unit_suite(void)
{
    Suite *suite = suite_create("running");
    TCase *cases[] = {buffer_tests(),   texture_tests(), descriptor_tests(), drawing_tests(),
                      fragment_tests(), tape_tests(),    fault_tests()};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        suite_add_tcase(suite, cases[i]);
    return suite;
}
