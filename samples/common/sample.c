// A sample's frame: options, the device, progress, and the last line.
#include "sample.h"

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

static bool perform(const Sample *sample, Options options, Run *run)
{
    if (sample->takes_picture) {
        run->given = options.input ? picture_read(options.input) : picture_landscape(LANDSCAPE_SIDE);
        if (!run->given.pixels)
            return false;
    }
    run->host = host_open();
    if (!run->host)
        return false;
    printf("%d steps on %s\n", options.steps, host_device_name(run->host));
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
    Run run = {.program = argv[0], .sheet.steps = options.steps};
    bool done = perform(sample, options, &run);
    if (run.host)
        host_close(run.host);
    sheet_free(&run.sheet);
    free(run.given.pixels);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}

static HostPipeline *load_shader(const Run *run, const char *name, const char *pass)
{
    const char *slash = strrchr(run->program, '/');
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%.*s%s.%s.spv", slash ? (int)(slash + 1 - run->program) : 0, run->program, name, pass);
    return host_load(run->host, path);
}

bool load_passes(const Run *run, const char *name, Passes *passes)
{
    passes->forward = load_shader(run, name, "forward");
    passes->backward = passes->forward ? load_shader(run, name, "backward") : NULL;
    return passes->backward;
}

bool start_adam(Run *run, uint32_t count)
{
    return optimizer_open(&run->optimizer, run->host, load_shader(run, "../common/adam", "forward"), count);
}

float random_between(Run *run, float low, float high)
{
    run->random = run->random * 1664525U + 1013904223U;
    return low + (high - low) * ldexpf((float)(run->random >> 8), -24);
}

double mean(const float *numbers, uint32_t count)
{
    double sum = 0;
    for (uint32_t i = 0; i < count; i++)
        sum += numbers[i];
    return sum / count;
}

bool descend(Run *run, const char *label, float rate, FindGradient *find_gradient, void *model)
{
    int steps = run->sheet.steps;
    float *losses = sheet_add_curve(&run->sheet, label);
    bool shows_progress = isatty(STDERR_FILENO), going = losses;
    for (int step = 0; going && step < steps; step++) {
        double loss = 0;
        float left = 1 - (float)step / steps;
        going = find_gradient(model, &loss) && optimizer_step(&run->optimizer, rate * left);
        losses[step] = (float)loss;
        if (going && shows_progress)
            fprintf(stderr, "\r%s%sstep %d of %d, loss %-10.4g", label, *label ? ": " : "", step + 1, steps, loss);
    }
    if (shows_progress)
        fputc('\n', stderr);
    if (run->optimizer.settings->skipped)
        printf("%u gradients were not finite, and were skipped\n", run->optimizer.settings->skipped);
    return going;
}
