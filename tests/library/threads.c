// Eight threads compile from memory at once, and must each get what one thread gets alone. It is built with
// ThreadSanitizer. The threads come first, so that they also race for whatever is set up on first use.
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "driver/dshade.h"

enum { THREADS = 8, MOST_ARGUMENTS = 6 };

static const char header[] = "float wave(float x, int n) { for (int i = 0; i < n; i++) x = sin(x) * 1.5; return x; }\n";

static const struct {
    dshade_status status;
    const char *arguments[MOST_ARGUMENTS], *source;
} cases[] = {
    {DSHADE_DONE,
     {"--fwd=f", "--bwd=f", "--check=f", "--report", "a.hlsl", "-ob.hlsl"},
     "#include \"wave.h\"\n#include <dshade/activations.h>\n"
     "interface I { float g(float x); };\nstruct S : I { float g(float x) { return silu(x); } };\n"
     "float f(float x, int n) { S s; I i = s; return i.g(wave(x, n)); }\n"},
    {DSHADE_DONE,
     {"--bwd=main", "--report-json=r", "a.comp", "-oa.spv"},
     "#version 450\n#include \"wave.h\"\nlayout(local_size_x = 8) in;\nshared float tile[8];\n"
     "layout(binding = 0) buffer X { float x[]; };\nlayout(binding = 1) buffer Y { float y[]; };\n"
     "void main() { uint i = gl_LocalInvocationIndex; tile[i] = x[i]; barrier(); y[i] = wave(tile[7 - i], 3); }\n"},
    {DSHADE_DONE,
     {"--report-json=r", "a.frag", "-S"},
     "#version 450\n#include \"wave.h\"\nlayout(location = 0) out float colour;\n"
     "void main() { colour = fwd_diff(wave)(diffPair(gl_FragCoord.x, 1.0), 3).d; }\n"},
    {DSHADE_WRONG_INPUT, {"--bwd=f", "a.hlsl"}, "#include \"wave.h\"\nfloat f(float x) { return wafe(x, 1); }\n"},
};
enum { CASES = sizeof cases / sizeof *cases };

static dshade_reading read_header(void *data, const char *path, const char **text, size_t *length)
{
    (void)data;
    *text = header;
    *length = strlen(header);
    return strcmp(path, "wave.h") ? DSHADE_NO_SUCH_FILE : DSHADE_READ;
}

typedef struct Worker {
    int first_case;
    dshade_job *jobs[CASES];
} Worker;

static void *work(void *data)
{
    Worker *worker = data;
    for (int step = 0; step < CASES; step++) {
        int i = (worker->first_case + step) % CASES;
        size_t count = 0;
        while (count < MOST_ARGUMENTS && cases[i].arguments[count])
            count++;
        dshade_job *job = worker->jobs[i] = dshade_create();
        dshade_set_source(job, cases[i].source, strlen(cases[i].source));
        dshade_set_reader(job, read_header, NULL);
        if (dshade_compile(job, count, cases[i].arguments) != cases[i].status) {
            fprintf(stderr, "case %d has the wrong status:\n%s", i, dshade_result(job, DSHADE_MESSAGES, NULL));
            exit(EXIT_FAILURE);
        }
    }
    return NULL;
}

static int count_differences(const dshade_job *job, const dshade_job *wanted)
{
    int differences = 0;
    for (dshade_part part = DSHADE_OUTPUT; part <= DSHADE_IR; part++) {
        size_t length, wanted_length;
        const char *bytes = dshade_result(job, part, &length),
                   *wanted_bytes = dshade_result(wanted, part, &wanted_length);
        differences += length != wanted_length || (length && memcmp(bytes, wanted_bytes, length) != 0);
    }
    return differences;
}

int main(void)
{
    static Worker workers[THREADS], alone;
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) {
        workers[i].first_case = i;
        if (pthread_create(&threads[i], NULL, work, &workers[i]))
            return EXIT_FAILURE;
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    work(&alone);
    int differences = 0;
    for (int i = 0; i < THREADS; i++)
        for (int k = 0; k < CASES; k++)
            differences += count_differences(workers[i].jobs[k], alone.jobs[k]);
    printf("threads: %d results differ\n", differences);
    return differences ? EXIT_FAILURE : EXIT_SUCCESS;
}
