// Times kernels over x, d_x, y and d_y in turn, and prints for each its seconds and how far its gradient is from the
// first backward kernel's. A fifth buffer is for --tape.
//     kernel_probe GROUPS_X GROUPS_Y PRIMAL.spv BACKWARD.spv...
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "host.h"

enum { FLOATS = 1 << 18, BYTES = FLOATS * sizeof(float), ROUNDS = 41, MOST_KERNELS = 16 };
enum { X, D_X, Y, D_Y, TAPE, BUFFERS };

typedef struct {
    HostPipeline *pipeline;
    double seconds, error;
} Timing;

// A driver for the CPU works in this process, whose own time does not count that of other programs.
static double now(const Host *host)
{
    struct timespec time;
    clock_gettime(strstr(host_device_name(host), "llvmpipe") ? CLOCK_PROCESS_CPUTIME_ID : CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void fill(float *floats, uint32_t state)
{
    for (size_t i = 0; i < FLOATS; i++) {
        state = state * 1664525U + 1013904223U;
        floats[i] = 0.1F + 0.8F * ldexpf((float)(state >> 8), -24);
    }
}

static double relative_error(const float *got, const float *wanted)
{
    double error = 0, size = 0;
    for (size_t i = 0; i < FLOATS; i++) {
        error += fabs((double)got[i] - wanted[i]);
        size += fabs((double)wanted[i]);
    }
    return error / size;
}

// Each keeps its best round, so that a busy moment counts against none of them.
static bool take_turns(Host *host, float **buffers, const uint32_t *groups, Timing *timings, int count)
{
    static float first_gradient[FLOATS];
    for (int round = 0; round < ROUNDS; round++)
        for (int i = 0; i < count; i++) {
            fill(buffers[D_Y], D_Y);
            memset(buffers[D_X], 0, BYTES);
            double start = now(host);
            if (!host_dispatch(host, timings[i].pipeline, groups[0], groups[1], 1))
                return false;
            timings[i].seconds = fmin(timings[i].seconds, now(host) - start);
            if (!round && i == 1)
                memcpy(first_gradient, buffers[D_X], BYTES);
            if (!round && i)
                timings[i].error = relative_error(buffers[D_X], first_gradient);
        }
    return true;
}

static bool measure(Host *host, const uint32_t *groups, char **paths, int count)
{
    float *buffers[BUFFERS];
    for (uint32_t i = 0; i < BUFFERS; i++) {
        buffers[i] = host_buffer(host, i, BYTES);
        if (!buffers[i])
            return false;
    }
    fill(buffers[X], X);
    Timing timings[MOST_KERNELS];
    for (int i = 0; i < count; i++) {
        timings[i] = (Timing){host_load(host, paths[i]), INFINITY, 0};
        if (!timings[i].pipeline)
            return false;
    }
    if (!take_turns(host, buffers, groups, timings, count))
        return false;
    for (int i = 0; i < count; i++)
        printf("%g %g\n", timings[i].seconds, timings[i].error);
    return true;
}

int main(int argc, char **argv)
{
    if (argc < 5 || argc - 3 > MOST_KERNELS) {
        fputs("usage: kernel_probe GROUPS_X GROUPS_Y PRIMAL.spv BACKWARD.spv...\n", stderr);
        return 2;
    }
    uint32_t groups[] = {(uint32_t)strtoul(argv[1], NULL, 10), (uint32_t)strtoul(argv[2], NULL, 10)};
    Host *host = host_open();
    if (!host)
        return EXIT_FAILURE;
    bool done = measure(host, groups, argv + 3, argc - 3);
    host_close(host);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
