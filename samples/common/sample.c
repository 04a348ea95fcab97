// A sample's frame: options, the device, progress, and the last line.
#include "sample.h"

#include <assert.h>
#include <getopt.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_STEPS = 1000000, LANDSCAPE_SIDE = 256, STATUS_WRONG_CALL = 2 };

typedef struct {
    const char *input, *output;
    int steps;
    bool help;
} Options;

static void print_usage(FILE *stream, const Sample *sample, const char *program)
{
    fprintf(stream,
            "usage: %s [--steps N] [-o OUT.png]%s\n%s\n"
            "  --steps N   take N steps, not %d\n"
            "  -o OUT.png  draw the target, the start, the result and the loss\n",
            program, sample->takes_picture ? " [PICTURE.png]" : "", sample->summary, sample->steps);
}

static bool parse_steps(const char *text, int *steps)
{
    char *end;
    long number = strtol(text, &end, 10);
    *steps = (int)number;
    if (!*end && number >= 1 && number <= MOST_STEPS)
        return true;
    fprintf(stderr, "--steps takes a number from 1 to %d, not '%s'\n", MOST_STEPS, text);
    return false;
}

static bool parse_options(const Sample *sample, int argc, char **argv, Options *options)
{
    static const struct option names[] = {
        {"steps", required_argument, NULL, 's'}, {"help", no_argument, NULL, 'h'}, {0}};
    for (int option; (option = getopt_long(argc, argv, "o:h", names, NULL)) != -1;)
        if (option == 'o')
            options->output = optarg;
        else if (option == 'h')
            options->help = true;
        else if (option != 's' || !parse_steps(optarg, &options->steps))
            return false;
    if (sample->takes_picture && optind < argc)
        options->input = argv[optind++];
    if (optind < argc)
        fprintf(stderr, "%s: unexpected argument '%s'\n", argv[0], argv[optind]);
    return optind == argc;
}

void must(dshade_run_status status)
{
    if (status == DSHADE_RUN_DONE)
        return;
    fprintf(stderr, "%s\n", dshade_last_message());
    exit(EXIT_FAILURE);
}

static Picture read_over_white(const char *path)
{
    Fault fault;
    Picture picture = picture_read(path, &fault);
    if (!picture.pixels)
        fprintf(stderr, "%s: cannot be read as a PNG picture: %s\n", path, fault.text);
    picture_flatten(picture);
    return picture;
}

static bool perform(const Sample *sample, Options options, Run *run)
{
    if (sample->takes_picture) {
        run->given = options.input ? read_over_white(options.input) : picture_landscape(LANDSCAPE_SIDE);
        if (!run->given.pixels)
            return false;
    }
    run->device = dshade_device_open(NULL);
    must(run->device ? DSHADE_RUN_DONE : dshade_last_status());
    printf("%d steps on %s\n", options.steps, dshade_device_name(run->device));
    fflush(stdout);
    if (!sample->train(run))
        return false;
    bool written = !options.output || sheet_write(&run->sheet, options.output);
    printf("loss %.4g -> %.4g\n", run->first_loss, run->last_loss);
    return written;
}

int sample_main(const Sample *sample, int argc, char **argv)
{
    Options options = {.steps = sample->steps};
    if (!parse_options(sample, argc, argv, &options)) {
        print_usage(stderr, sample, argv[0]);
        return STATUS_WRONG_CALL;
    }
    if (options.help) {
        print_usage(stdout, sample, argv[0]);
        return EXIT_SUCCESS;
    }
    Run run = {.sheet.steps = options.steps};
    bool done = perform(sample, options, &run);
    for (size_t i = 0; i < MOST_HANDLES; i++) {
        dshade_array_release(run.arrays[i]);
        dshade_kernel_release(run.kernels[i]);
    }
    dshade_device_release(run.device);
    sheet_free(&run.sheet);
    free(run.given.pixels);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}

// With rolled layers, lavapipe compiles the network five times faster.
dshade_kernel *load_kernel(Run *run, const char *path, const char *wrt)
{
    char whole[PATH_MAX];
    snprintf(whole, sizeof whole, "%s/%s", SAMPLES_FOLDER, path);
    const char *flags[] = {"-DDSHADE_SMALL_CODE", "--sampler", "*=bilinear,repeat", "--wrt", wrt};
    dshade_kernel *kernel = dshade_kernel_compile(run->device, whole, NULL, NULL, wrt ? 5 : 3, flags);
    must(kernel ? DSHADE_RUN_DONE : dshade_last_status());
    assert(run->kernel_count < MOST_HANDLES);
    return run->kernels[run->kernel_count++] = kernel;
}

static dshade_array *keep(Run *run, dshade_array *array)
{
    must(array ? DSHADE_RUN_DONE : dshade_last_status());
    assert(run->array_count < MOST_HANDLES);
    return run->arrays[run->array_count++] = array;
}

dshade_array *make_array(Run *run, dshade_type type, size_t count, const void *numbers)
{
    return keep(run, dshade_array_create(run->device, type, 1, &count, numbers));
}

dshade_array *make_grid(Run *run, size_t rank, const size_t *shape)
{
    return keep(run, dshade_array_create(run->device, DSHADE_FLOAT32, rank, shape, NULL));
}

void read_floats(dshade_array *array, void *floats)
{
    must(dshade_array_read(array, DSHADE_FLOAT32, floats, dshade_array_count(array)));
}

double mean(dshade_array *array)
{
    float numbers[dshade_array_count(array)];
    double sum = 0;
    read_floats(array, numbers);
    for (size_t i = 0; i < dshade_array_count(array); i++)
        sum += numbers[i];
    return sum / (double)dshade_array_count(array);
}

float random_between(Run *run, float low, float high)
{
    run->random = run->random * 1664525U + 1013904223U;
    return low + (high - low) * ldexpf((float)(run->random >> 8), -24);
}

bool descend(Run *run, const char *label, Descent descent)
{
    enum { STATE_FLOATS = 3, PARAMETERS_PER_GROUP = 128, SETTINGS = 8 };
    size_t count = dshade_array_count(descent.parameters);
    dshade_kernel *adam = load_kernel(run, "common/adam.comp", NULL);
    dshade_array *settings = make_array(run, DSHADE_FLOAT32, SETTINGS, NULL);
    must(dshade_bind(adam, "settings", settings));
    must(dshade_bind(adam, "parameters", descent.parameters));
    must(dshade_bind(adam, "gradients", dshade_array_gradient(descent.halves ? descent.halves : descent.parameters)));
    must(dshade_bind(adam, "states", make_array(run, DSHADE_FLOAT32, STATE_FLOATS * count, NULL)));
    must(dshade_bind_bits(adam, "half_parameters",
                          descent.halves ? descent.halves : make_array(run, DSHADE_FLOAT16, count, NULL)));

    int steps = run->sheet.steps;
    float *curve = sheet_add_curve(&run->sheet, label), skipped = 0;
    bool shows_progress = isatty(STDERR_FILENO);
    for (int step = 0; curve && step < steps; step++) {
        dshade_tape *tape = dshade_tape_create(run->device, DSHADE_BACKWARD, 0);
        must(dshade_tape_begin(tape));
        dshade_array *losses = descent.find_losses(descent.model);
        must(dshade_tape_end(tape));
        // Each loss gets a gradient of 1, not of 1 / count, which halves could not carry back. Adam divides.
        must(dshade_tape_backward(tape, 1, &losses, NULL));
        dshade_tape_release(tape);

        float rate = descent.rate * (1 - (float)step / steps), scale = 1.0F / dshade_array_count(losses);
        float numbers[SETTINGS] = {count, rate, 0.9F, descent.beta2, 1e-10F, 0, scale, skipped}; // an OptimizerSettings
        must(dshade_array_write(settings, DSHADE_FLOAT32, numbers, SETTINGS));
        must(dshade_dispatch(adam, (count + PARAMETERS_PER_GROUP - 1) / PARAMETERS_PER_GROUP, 1, 1));
        read_floats(settings, numbers);
        skipped = numbers[SETTINGS - 1];
        curve[step] = (float)mean(losses);
        if (shows_progress)
            fprintf(stderr, "\r%s%sstep %d of %d, loss %-10.4g", label, *label ? ": " : "", step + 1, steps,
                    curve[step]);
    }
    if (shows_progress)
        fputc('\n', stderr);
    if (skipped > 0)
        printf("%.0f gradients were not finite, and were skipped\n", skipped);
    return curve;
}
