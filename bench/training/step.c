// step ADAM.spv NAME...: times a training step of NAME.forward.spv and NAME.backward.spv, which have the buffers of the
// network sample. It prints a table, and fails if a gradient is not that of the first NAME.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "../../samples/network/shape.h"
#include "fit.h"

enum { BATCH = 1024, GROUPS = BATCH / 64, ROUNDS = 9 };

typedef struct {
    Fit fit;
    double seconds;
} Contestant;

// Processor time, which a busy machine disturbs least. On lavapipe it includes the device's.
static double now(void)
{
    return (double)clock() / CLOCKS_PER_SEC;
}

static bool find_gradient(const Fit *fit)
{
    for (int i = 0; i < BATCH; i++)
        fit->loss_gradients[i] = 1;
    return host_dispatch(fit->run->host, fit->passes.forward, GROUPS, 1, 1) &&
           host_dispatch(fit->run->host, fit->passes.backward, GROUPS, 1, 1);
}

// Halves are the least exact, by about a hundredth.
static bool agree(const float *gradients, const float *wanted)
{
    double error = 0, size = 0;
    for (int i = 0; i < WEIGHTS; i++) {
        error += fabsf(gradients[i] - wanted[i]);
        size += fabsf(wanted[i]);
    }
    return error < 0.02 * size;
}

// Every step has a rate of 0, so that all meet the same weights.
static bool check(const Fit *fit, const char *name, float *wanted, bool is_first)
{
    const Optimizer *optimizer = &fit->run->optimizer;
    if (!optimizer_step(optimizer, 0) || !find_gradient(fit))
        return false;
    if (is_first)
        memcpy(wanted, optimizer->gradients, sizeof(float[WEIGHTS]));
    if (agree(optimizer->gradients, wanted))
        return true;
    fprintf(stderr, "%s: the gradient differs from the first one's\n", name);
    return false;
}

static bool compete(Run *run, const char *adam, char **names, int count)
{
    Fit fit;
    if (!optimizer_open(&run->optimizer, run->host, host_load(run->host, adam), WEIGHTS) ||
        !fit_open(&fit, run, names[0], (FitSettings){.side = SIDE}))
        return false;
    for (int i = 0; i < WEIGHTS; i++)
        run->optimizer.parameters[i] = random_between(run, -0.4F, 0.4F);
    for (int i = 0; i < BATCH; i++)
        fit.batch[i] = (uint32_t)random_between(run, 0, SIDE * SIDE - 1);

    Contestant all[count];
    float wanted[WEIGHTS];
    for (int i = 0; i < count; i++) {
        all[i] = (Contestant){fit, INFINITY};
        if ((i && !load_passes(run, names[i], &all[i].fit.passes)) || !check(&all[i].fit, names[i], wanted, !i))
            return false;
    }
    for (int round = 0; round < ROUNDS; round++)
        for (int i = 0; i < count; i++) {
            double start = now();
            if (!find_gradient(&all[i].fit) || !optimizer_step(&run->optimizer, 0))
                return false;
            all[i].seconds = fmin(all[i].seconds, now() - start);
        }
    printf("| training step of %d pixels | CPU ms | over the first |\n| --- | --- | --- |\n", BATCH);
    for (int i = 0; i < count; i++)
        printf("| %s | %.1f | %.2f |\n", names[i], 1000 * all[i].seconds, all[i].seconds / all[0].seconds);
    return true;
}

int main(int argc, char **argv)
{
    if (argc < 3) {
        fputs("usage: step ADAM.spv NAME...\n", stderr);
        return 2;
    }
    Run run = {.program = "", .host = host_open(), .given = picture_landscape(SIDE)};
    bool done = run.host && run.given.pixels && compete(&run, argv[1], argv + 2, argc - 2);
    if (run.host)
        host_close(run.host);
    free(run.given.pixels);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
