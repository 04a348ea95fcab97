// Holds `--fwd main` and `--bwd main` of a kernel over x, d_x, y and d_y to finite differences of the untouched one.
// What y holds beforehand is an input too, so a gradient that should have been taken from d_y, or left there, shows.
#include "runner.h"

#include <math.h>
#include <string.h>

enum {
    X_BINDING = 0,
    Y_BINDING = 2,
    STEP_BINDING = 4,
    MARKS_BINDING = 5,
    ADDRESS_BINDING = 6,
    CONSTANTS_BINDING = 7,
    GRID = 1024,
    MIDDLE = SAMPLES / 2
};
static const double least_judged_share = 0.6;

typedef struct {
    double *x, *y;
} Pair;

typedef struct {
    const Test *test;
    Host *host;
    Port x, d_x, y, d_y, old_y;
    double groups[3], steps, tolerance;
    uint32_t *step;
    Pair at;        // where the derivatives are taken
    Pair direction; // of the forward one
    Pair seeds;     // what the twins hold before the backward one
    double *result; // y after the untouched kernel
    Slope *tangents, *gradients, gradient_of_old_y;
} Bench;

static double *random_numbers(GRand *chance, size_t count)
{
    double *numbers = g_new(double, count);
    for (size_t i = 0; i < count; i++)
        numbers[i] = g_rand_int_range(chance, GRID / 10, GRID * 9 / 10) / (double)GRID;
    return numbers;
}

// Steps along it stay on the grid, where halves are exact too.
static double *random_direction(GRand *chance, size_t count)
{
    double *numbers = g_new(double, count);
    for (size_t i = 0; i < count; i++)
        numbers[i] = (g_rand_boolean(chance) ? 1 : -1) * (g_rand_boolean(chance) ? 1 : 0.5);
    return numbers;
}

static const HostPipeline *load_kernel(const Bench *bench, const char *spirv)
{
    return load_shader(bench->host, specialized(bench->test, spirv));
}

static void run_steps(const Bench *bench, const HostPipeline *pipeline, bool backward)
{
    for (uint32_t i = 0; i < bench->steps; i++) {
        *bench->step = backward ? (uint32_t)bench->steps - 1 - i : i;
        if (!host_dispatch(bench->host, pipeline, bench->groups[0], bench->groups[1], bench->groups[2]))
            fail("a dispatch failed");
    }
}

static void write_moved(Port port, const double *at, const double *direction, double distance)
{
    double *moved = g_new(double, port.count);
    for (size_t i = 0; i < port.count; i++)
        moved[i] = at[i] + (direction ? distance * direction[i] : 0);
    write_port(port, moved);
    g_free(moved);
}

static double *result_at(const Bench *bench, const HostPipeline *pipeline, Pair direction, int offset)
{
    write_moved(bench->x, bench->at.x, direction.x, offset * SAMPLE_STEP);
    write_moved(bench->y, bench->at.y, direction.y, offset * SAMPLE_STEP);
    run_steps(bench, pipeline, false);
    return read_port(bench->y);
}

static double dot(const double *a, const double *b, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

// How the sum of y, weighted by its seeds, changes along `direction`.
static void sample_loss(const Bench *bench, const HostPipeline *primal, Pair direction, double *samples)
{
    double middle = dot(bench->result, bench->seeds.y, bench->y.count);
    for (int k = 0; k < SAMPLES; k++) {
        double *y = k == MIDDLE ? bench->result : result_at(bench, primal, direction, k - MIDDLE);
        samples[k] = dot(y, bench->seeds.y, bench->y.count) - middle;
    }
}

static Slope *slopes_of(const Bench *bench, double (*samples)[SAMPLES], size_t count)
{
    double sum = 0, moving = 0, known = 0;
    for (size_t i = 0; i < count; i++) {
        Slope alone = slope_through(samples[i], bench->tolerance, 0);
        if (!isfinite(alone.value))
            fail("the test itself is not finite");
        sum += alone.known ? fabs(alone.value) : 0;
        moving += alone.known && alone.value != 0;
    }
    Slope *slopes = g_new(Slope, count);
    double rough = 0;
    for (size_t i = 0; i < count; i++) {
        slopes[i] = slope_through(samples[i], bench->tolerance, sum / fmax(moving, 1));
        known += slopes[i].known && slopes[i].value != 0;
        rough += !slopes[i].known;
    }
    if (!known || known < least_judged_share * (known + rough))
        fail("the test itself is too rough: finite differences give %g derivatives and miss %g", known, rough);
    return slopes;
}

static void take_differences(Bench *bench)
{
    const HostPipeline *primal = load_kernel(bench, compile_reference(bench->test, source_text(bench->test)));
    double(*samples)[SAMPLES] = g_malloc_n(MAX(bench->x.count, bench->y.count), sizeof *samples);
    bench->result = result_at(bench, primal, (Pair){0}, 0);
    for (int k = 0; k < SAMPLES; k++) {
        const double *y = result_at(bench, primal, bench->direction, k - MIDDLE);
        for (size_t i = 0; i < bench->y.count; i++)
            samples[i][k] = y[i];
    }
    bench->tangents = slopes_of(bench, samples, bench->y.count);

    double *unit = g_new0(double, bench->x.count);
    for (size_t i = 0; i < bench->x.count; i++) {
        unit[i] = 1;
        sample_loss(bench, primal, (Pair){.x = unit}, samples[i]);
        unit[i] = 0;
    }
    bench->gradients = slopes_of(bench, samples, bench->x.count);
    sample_loss(bench, primal, (Pair){.y = bench->direction.y}, samples[0]);
    bench->gradient_of_old_y = slope_through(samples[0], bench->tolerance / 10, 10);
}

static void check_slope(const char *spirv, const char *what, size_t index, double got, Slope wanted)
{
    if (!isfinite(got) || (wanted.known && fabs(got - wanted.value) > wanted.slack))
        fail("%s: %s[%zu] is %g, but finite differences give %g", spirv, what, index, got, wanted.value);
}

static void check_result(const Bench *bench, const char *spirv, const double *y)
{
    for (size_t i = 0; i < bench->y.count; i++)
        if (!is_close(y[i], bench->result[i], bench->tolerance / 10))
            fail("%s: y[%zu] is %g, not %g", spirv, i, y[i], bench->result[i]);
}

static void check_forward(const Bench *bench, const char *spirv)
{
    write_port(bench->d_x, bench->direction.x);
    write_port(bench->d_y, bench->direction.y);
    check_result(bench, spirv, result_at(bench, load_kernel(bench, spirv), (Pair){0}, 0));
    const double *tangents = read_port(bench->d_y);
    for (size_t i = 0; i < bench->y.count; i++)
        check_slope(spirv, "forward, d_y", i, tangents[i], bench->tangents[i]);
}

static void run_backward(const Bench *bench, const HostPipeline *pipeline, const char *spirv)
{
    write_port(bench->x, bench->at.x);
    write_port(bench->y, bench->result);
    write_port(bench->old_y, bench->at.y);
    write_port(bench->d_x, bench->seeds.x);
    write_port(bench->d_y, bench->seeds.y);
    run_steps(bench, pipeline, true);
    if (memcmp(read_port(bench->x), bench->at.x, bench->x.count * sizeof(double)) != 0 ||
        memcmp(read_port(bench->y), bench->result, bench->y.count * sizeof(double)) != 0)
        fail("%s: the backward kernel changed x or y", spirv);
    const double *sums = read_port(bench->d_x);
    for (size_t i = 0; i < bench->x.count; i++)
        check_slope(spirv, "backward, the gain of d_x", i, sums[i] - bench->seeds.x[i], bench->gradients[i]);
    check_slope(spirv, "backward, what is left of d_y along direction", 0,
                dot(read_port(bench->d_y), bench->direction.y, bench->y.count), bench->gradient_of_old_y);
}

// The buffer of --tape starts with a row that counts the pages asked for. Each tile then starts with a row of links.
enum { TAPE_ROW = 32, TAPE_TILE = 64 * TAPE_ROW };

// Gives the count of pages. Every `taken`th word is not 0 at the start, unless that is 0.
static uint32_t run_with_tape(const Bench *bench, const HostPipeline *pipeline, const char *spirv, unsigned binding,
                              size_t words, size_t taken)
{
    const uint32_t junk = UINT32_MAX - 40;
    uint32_t *tape = (uint32_t *)device_floats(bench->host, binding, words);
    for (size_t i = 0; taken && i < words; i += taken)
        tape[i] = junk;
    run_backward(bench, pipeline, g_strdup_printf("%s, with a tape of %zu words", spirv, words));
    for (size_t i = TAPE_ROW; i < words; i++)
        if ((i - TAPE_ROW) % TAPE_TILE < TAPE_ROW && tape[i] != (taken && i % taken == 0 ? junk : 0))
            fail("%s: the link at word %zu of the tape has changed to %u", spirv, i, tape[i]);
    return tape[0];
}

static void check_backward(const Bench *bench, const char *spirv)
{
    if (!has_directive(bench->test, "tape")) {
        run_backward(bench, load_kernel(bench, spirv), spirv);
        return;
    }
    double given[2];
    directive_numbers(bench->test, "tape", given, 2);
    unsigned binding = (unsigned)given[0];
    const HostPipeline *pipeline = load_kernel(bench, spirv);
    uint32_t pages = run_with_tape(bench, pipeline, spirv, binding, 1 << 20, 0);
    if (pages < given[1])
        fail("%s: it took only %u pages of the tape", spirv, pages);
    size_t enough = TAPE_ROW + (pages + TAPE_ROW - 1) / TAPE_ROW * (size_t)TAPE_TILE;
    if (run_with_tape(bench, pipeline, spirv, binding, enough, 0) != pages)
        fail("%s: a tape with just enough pages was not enough", spirv);
    const size_t small[] = {1, TAPE_ROW + TAPE_TILE - 1, TAPE_ROW + TAPE_TILE, TAPE_ROW + 2 * TAPE_TILE};
    for (size_t i = 0; i < G_N_ELEMENTS(small); i++)
        run_with_tape(bench, pipeline, spirv, binding, small[i], 0);
    for (size_t taken = 1; taken <= 3; taken += 2)
        run_with_tape(bench, pipeline, spirv, binding, TAPE_ROW + TAPE_TILE, taken);
}

static void check_breaches(Bench *bench)
{
    const Test *test = bench->test;
    double wanted[2];
    directive_numbers(test, "breaches", wanted, 2);
    bench->result = result_at(bench, load_kernel(bench, compile_reference(test, source_text(test))), (Pair){0}, 0);
    for (char **spirv = build_modules(test, source_text(test), (const char *[]){"--validate", NULL}, "comp"); *spirv;
         spirv++) {
        const uint32_t *marks = (uint32_t *)device_floats(bench->host, MARKS_BINDING, 2 + bench->y.count);
        check_result(bench, *spirv, result_at(bench, load_kernel(bench, *spirv), (Pair){0}, 0));
        if (marks[0] != wanted[0] || marks[1] != wanted[1])
            fail("%s: %u breaches, one of them at %u", *spirv, marks[0], marks[1]);
    }
}

// Those of x, y, d_x and d_y.
static void publish_addresses(Host *host, const double *twins)
{
    const uint32_t bindings[] = {X_BINDING, Y_BINDING, (uint32_t)twins[0], (uint32_t)twins[1]};
    uint64_t *addresses = host_uniforms(host, ADDRESS_BINDING, sizeof *addresses * G_N_ELEMENTS(bindings));
    if (!addresses)
        fail("cannot make a buffer");
    for (size_t i = 0; i < G_N_ELEMENTS(bindings); i++)
        if (!(addresses[i] = host_address(host, bindings[i])))
            skip("needs bufferDeviceAddress");
}

static void publish_constants(const Test *test, Host *host)
{
    GArray *numbers = parse_numbers(g_strjoinv(" ", directives(test, "constants")));
    uint32_t *words = host_uniforms(host, CONSTANTS_BINDING, sizeof *words * numbers->len);
    if (!words)
        fail("cannot make a buffer");
    for (unsigned i = 0; i < numbers->len; i++)
        words[i] = (uint32_t)g_array_index(numbers, double, i);
}

static Bench open_bench(const Test *test)
{
    Host *host = open_device();
    Bench bench = {test, host, .groups = {1, 1, 1}, .steps = 1, .tolerance = 1e-2};
    double twins[] = {X_BINDING + 1, Y_BINDING + 1}, loss = -1, saved = -1;
    directive_numbers(test, "groups", bench.groups, MIN(g_strv_length(directive_words(test, "groups")), 3));
    directive_numbers(test, "steps", &bench.steps, 1);
    directive_numbers(test, "tolerance", &bench.tolerance, 1);
    directive_numbers(test, "twins", twins, 2);
    directive_numbers(test, "loss", &loss, 1);
    bench.step = has_directive(test, "steps") ? (uint32_t *)device_floats(host, STEP_BINDING, 1) : g_new(uint32_t, 1);
    bench.x = open_port(test, host, "input", X_BINDING);
    bench.y = open_port(test, host, "output", Y_BINDING);
    bench.d_x = open_twin(test, host, "input", twins[0], bench.x.count);
    bench.d_y = open_twin(test, host, "output", twins[1], bench.y.count);
    directive_numbers(test, "saved", &saved, 1);
    if (saved >= 0)
        bench.old_y = open_port(test, host, "output", (unsigned)saved);

    if (strstr(test->text, "buffer_reference"))
        publish_addresses(host, twins);
    if (has_directive(test, "constants"))
        publish_constants(test, host);

    GRand *chance = g_rand_new_with_seed(g_str_hash(test->name));
    bench.at.x = random_numbers(chance, bench.x.count);
    bench.at.y = random_numbers(chance, bench.y.count);
    bench.direction.x = random_direction(chance, bench.x.count);
    bench.direction.y = random_direction(chance, bench.y.count);
    bench.seeds.x = random_numbers(chance, bench.x.count);
    bench.seeds.y = random_numbers(chance, bench.y.count);
    for (size_t i = 0; i < bench.y.count && loss >= 0; i++)
        bench.seeds.y[i] = i == (size_t)loss;
    return bench;
}

// The modules to run for the flag --fwd or --bwd, ending in NULL.
static char **modules_to_run(const Test *test, const char *flag)
{
    static char *none[] = {NULL};
    if (directive_has_word(test, "without", flag))
        return none;
    char **modules = build_modules(test, source_text(test), (const char *[]){flag, "main", NULL}, "comp");
    if (*modules && has_directive(test, "module")) {
        double number;
        directive_numbers(test, "module", &number, 1);
        modules[0] = modules[(unsigned)number % g_strv_length(modules)];
        modules[1] = NULL;
    }
    return modules;
}

void check_kernel(const Test *test)
{
    static Bench bench; // what it holds lasts until the verdict
    bench = open_bench(test);
    if (has_directive(test, "breaches")) {
        check_breaches(&bench);
        return;
    }
    take_differences(&bench);
    Test forward = *test;
    forward.name = g_strconcat(test->name, "-forward", NULL);
    forward.text = without_output_checks(test->text);
    for (char **spirv = modules_to_run(&forward, "--fwd"); *spirv; spirv++)
        check_forward(&bench, *spirv);
    for (char **spirv = modules_to_run(test, "--bwd"); *spirv; spirv++)
        check_backward(&bench, *spirv);
}
