// step ADAM.spv NAME...: times a training step of NAME.forward.spv and NAME.backward.spv, which have the buffers of the
// network sample. It prints a table, and fails if a gradient is not that of the first NAME.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "../../samples/network/shape.h"
#include "optimizer.h"

enum { BATCH = 1024, GROUPS = BATCH / 64, PIXELS = SIDE * SIDE, ROUNDS = 9 };
enum { BINDING_LOSSES = OPTIMIZER_BINDINGS, BINDING_LOSS_GRADIENTS, BINDING_BATCH, BINDING_TARGET, BINDING_IMAGE };

typedef struct {
    Host *host;
    Optimizer optimizer;
    float *loss_gradients;
} Bench;

typedef struct {
    HostPipeline *forward, *backward;
    double seconds;
} Contestant;

// Processor time, which a busy machine disturbs least. On lavapipe it includes the device's.
static double now(void)
{
    return (double)clock() / CLOCKS_PER_SEC;
}

static bool find_gradient(const Bench *bench, const Contestant *own)
{
    for (int i = 0; i < BATCH; i++)
        bench->loss_gradients[i] = 1;
    return host_dispatch(bench->host, own->forward, GROUPS, 1, 1) &&
           host_dispatch(bench->host, own->backward, GROUPS, 1, 1);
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
static bool check(const Bench *bench, const Contestant *own, const char *name, float *wanted, bool is_first)
{
    const Optimizer *optimizer = &bench->optimizer;
    if (!optimizer_step(optimizer, 0) || !find_gradient(bench, own))
        return false;
    if (is_first)
        memcpy(wanted, optimizer->gradients, sizeof(float[WEIGHTS]));
    if (agree(optimizer->gradients, wanted))
        return true;
    fprintf(stderr, "%s: the gradient differs from the first one's\n", name);
    return false;
}

static float random_fraction(void)
{
    static uint32_t state;
    state = state * 1664525U + 1013904223U;
    return ldexpf((float)(state >> 8), -24);
}

static bool fill_bench(Bench *bench, const char *adam)
{
    Host *host = bench->host;
    uint32_t *batch = host_buffer(host, BINDING_BATCH, sizeof(uint32_t[BATCH]));
    float *target = host_buffer(host, BINDING_TARGET, sizeof(float[PIXELS][4]));
    bench->loss_gradients = host_buffer(host, BINDING_LOSS_GRADIENTS, sizeof(float[BATCH]));
    if (!batch || !target || !bench->loss_gradients || !host_buffer(host, BINDING_LOSSES, sizeof(float[BATCH])) ||
        !host_buffer(host, BINDING_IMAGE, sizeof(float[PIXELS][4])) ||
        !optimizer_open(&bench->optimizer, host, host_load(host, adam), WEIGHTS))
        return false;
    for (int i = 0; i < WEIGHTS; i++)
        bench->optimizer.parameters[i] = 0.8F * random_fraction() - 0.4F;
    for (int i = 0; i < BATCH; i++)
        batch[i] = (uint32_t)(random_fraction() * PIXELS);
    for (int i = 0; i < 4 * PIXELS; i++)
        target[i] = random_fraction();
    return true;
}

static HostPipeline *load_pass(Host *host, const char *name, const char *pass)
{
    char path[FILENAME_MAX];
    snprintf(path, sizeof path, "%s.%s.spv", name, pass);
    return host_load(host, path);
}

static bool compete(const Bench *bench, char **names, int count)
{
    Contestant all[count];
    float wanted[WEIGHTS];
    for (int i = 0; i < count; i++) {
        all[i] = (Contestant){load_pass(bench->host, names[i], "forward"), load_pass(bench->host, names[i], "backward"),
                              INFINITY};
        if (!all[i].forward || !all[i].backward || !check(bench, &all[i], names[i], wanted, !i))
            return false;
    }
    for (int round = 0; round < ROUNDS; round++)
        for (int i = 0; i < count; i++) {
            double start = now();
            if (!find_gradient(bench, &all[i]) || !optimizer_step(&bench->optimizer, 0))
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
    Bench bench = {.host = host_open()};
    bool done = bench.host && fill_bench(&bench, argv[1]) && compete(&bench, argv + 2, argc - 2);
    if (bench.host)
        host_close(bench.host);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
