// The benchmark's questions to the Vulkan driver. It prints one number to a line.
//     probe time SHADER.spv...             the seconds that one group of each shader takes
//     probe statistics SHADER.spv NAME...  the driver's own figures for one shader
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "host.h"

enum { MOST_GROUPS = 4096, FLOATS_PER_GROUP = 64 * 20, CONSTANTS = 4096, ROUNDS = 7 };
static const double least_seconds = 0.04;

typedef struct {
    HostPipeline *pipeline;
    uint32_t groups;
    double seconds_per_group;
} Timing;

static bool random_buffer(Host *host, uint32_t binding, size_t count, float low, float high)
{
    float *floats = host_buffer(host, binding, count * sizeof *floats);
    uint32_t state = binding;
    for (size_t i = 0; floats && i < count; i++) {
        state = state * 1664525U + 1013904223U;
        floats[i] = low + (high - low) * ldexpf((float)(state >> 8), -24);
    }
    return floats != NULL;
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

// NaN if the dispatch fails.
static double seconds(Host *host, const Timing *timing)
{
    double start = now();
    return host_dispatch(host, timing->pipeline, timing->groups, 1, 1) ? now() - start : NAN;
}

static bool calibrate(Host *host, const char *path, Timing *timing)
{
    *timing = (Timing){host_load(host, path), 16, INFINITY};
    if (!timing->pipeline || isnan(seconds(host, timing))) // a driver may compile at the first dispatch
        return false;
    while (timing->groups < MOST_GROUPS && seconds(host, timing) < least_seconds)
        timing->groups *= 2;
    return true;
}

// The shaders take turns, so that a busy moment slows them alike; each keeps its best round.
static bool print_times(Host *host, char **paths, int count)
{
    size_t floats = (size_t)MOST_GROUPS * FLOATS_PER_GROUP;
    if (!random_buffer(host, 0, floats, 0.1F, 0.9F) || !host_buffer(host, 1, floats * sizeof(float)) ||
        !random_buffer(host, 2, CONSTANTS, -0.5F, 0.5F))
        return false;
    Timing timings[count];
    for (int i = 0; i < count; i++)
        if (!calibrate(host, paths[i], &timings[i]))
            return false;
    for (int round = 0; round < ROUNDS; round++)
        for (Timing *timing = timings; timing < timings + count; timing++) {
            double taken = seconds(host, timing);
            if (isnan(taken))
                return false;
            timing->seconds_per_group = fmin(timing->seconds_per_group, taken / timing->groups);
        }
    for (int i = 0; i < count; i++)
        printf("%g\n", timings[i].seconds_per_group);
    return true;
}

static bool print_statistics(Host *host, const char *path, char **names)
{
    HostPipeline *pipeline = host_load(host, path);
    if (!pipeline)
        return false;
    for (; *names; names++) {
        long figure = host_statistic(host, pipeline, *names);
        if (figure < 0) {
            fprintf(stderr, "probe: %s gives no figure for %s\n", host_device_name(host), *names);
            return false;
        }
        printf("%ld\n", figure);
    }
    return true;
}

int main(int argc, char **argv)
{
    if (argc < 3 || (strcmp(argv[1], "time") != 0 && strcmp(argv[1], "statistics") != 0)) {
        fputs("usage: probe time SHADER.spv... | probe statistics SHADER.spv NAME...\n", stderr);
        return 2;
    }
    Host *host = host_open();
    if (!host)
        return EXIT_FAILURE;
    bool done =
        !strcmp(argv[1], "time") ? print_times(host, argv + 2, argc - 2) : print_statistics(host, argv[2], argv + 3);
    host_close(host);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
