// optimizers adam|sgd KERNEL.spv: holds the steps of a kernel that keeps halves against the textbook's, in double.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "optimizer.h"

// An odd count, of more than one group. The first parameters meet a bad gradient in one step, and the next is too
// large for a half.
enum { COUNT = 131, STEPS = 12, BAD_STEP = 4, BAD_GRADIENTS = 3, LARGE = BAD_GRADIENTS };
static const float bad_gradients[BAD_GRADIENTS] = {NAN, INFINITY, -INFINITY};
static const float rate = 0.05F;

typedef struct {
    double value, mean, mean_square;
    int steps;
} Parameter;

static void take_step(Parameter *parameter, double gradient, const OptimizerSettings *given, bool is_adam)
{
    if (!isfinite(gradient))
        return;
    gradient *= given->gradient_scale;
    parameter->steps++;
    parameter->mean = given->beta1 * parameter->mean + (is_adam ? 1 - given->beta1 : 1) * gradient;
    parameter->mean_square = given->beta2 * parameter->mean_square + (1 - given->beta2) * gradient * gradient;
    double change = parameter->mean;
    if (is_adam)
        change /= (1 - pow(given->beta1, parameter->steps)) *
                  (sqrt(parameter->mean_square / (1 - pow(given->beta2, parameter->steps))) + given->epsilon);
    parameter->value -= rate * (change + given->weight_decay * parameter->value);
}

static double from_half(uint16_t bits)
{
    int exponent = bits >> 10 & 31, fraction = bits & 1023;
    return (bits >> 15 ? -1 : 1) * (exponent ? ldexp(1024 + fraction, exponent - 25) : ldexp(fraction, -24));
}

static bool is_close(const char *what, int index, double got, double wanted, double tolerance)
{
    bool close = fabs(got - wanted) <= tolerance * (fabs(wanted) + 0.1);
    if (!close)
        fprintf(stderr, "%s %d is %g, not %g\n", what, index, got, wanted);
    return close;
}

static bool check(const Optimizer *optimizer, bool is_adam)
{
    OptimizerSettings *settings = optimizer->settings;
    settings->weight_decay = 0.1F;
    settings->gradient_scale = 0.25F;
    settings->epsilon = 0.01F;
    settings->beta2 = 0.999999F; // near enough to 1 that 1 - pow(beta2, steps) is mostly error
    Parameter wanted[COUNT] = {0};
    for (int i = 0; i < COUNT; i++)
        wanted[i].value = optimizer->parameters[i] = i == LARGE ? 1e6F : sinf(i);
    bool right = true;
    for (int step = 0; right && step < STEPS; step++) {
        for (int i = 0; i < COUNT; i++) {
            optimizer->gradients[i] =
                step == BAD_STEP && i < BAD_GRADIENTS ? bad_gradients[i] : (i % 5) * cosf(i + step);
            take_step(&wanted[i], optimizer->gradients[i], settings, is_adam);
        }
        right = optimizer_step(optimizer, rate);
        for (int i = 0; right && i < COUNT; i++)
            right = is_close("parameter", i, optimizer->parameters[i], wanted[i].value, 1e-4) &&
                    is_close("half", i, from_half(optimizer->halves[i]), fmin(wanted[i].value, 65504), 1e-3) &&
                    is_close("gradient", i, optimizer->gradients[i], 0, 0);
    }
    return right && is_close("the count of skipped parameters after step", STEPS, settings->skipped, BAD_GRADIENTS, 0);
}

int main(int argc, char **argv)
{
    Host *host = argc == 3 ? host_open() : NULL;
    if (!host)
        return EXIT_FAILURE;
    Optimizer optimizer;
    bool right = optimizer_open(&optimizer, host, host_load(host, argv[2]), COUNT) &&
                 check(&optimizer, !strcmp(argv[1], "adam"));
    host_close(host);
    return right ? EXIT_SUCCESS : EXIT_FAILURE;
}
