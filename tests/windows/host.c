/* A host of libdshade with no manifest, and a name that the library has inside too. */
#include <dshade.h>
#include <stdio.h>

const char *format_string = "%s";

/* Windows would give the library's thread only the stack that this program has, which is too small for deep input. */
static dshade_reading use_much_stack(void *unused, const char *path, const char **text, size_t *length)
{
    (void)unused, (void)path;
    volatile char much[7 << 20] = {0};
    *text = "";
    *length = (size_t)much[0];
    return DSHADE_READ;
}

int main(void)
{
    const char *arguments[] = {"--bwd", "f", "着色器\\é.hlsl"};
    dshade_job *job = dshade_create();
    dshade_set_reader(job, use_much_stack, NULL);
    dshade_status status = dshade_compile(job, 1, &arguments[2]);
    dshade_set_reader(job, NULL, NULL);
    if (status == DSHADE_DONE)
        status = dshade_compile(job, sizeof arguments / sizeof *arguments, arguments);
    printf(format_string, dshade_result(job, status == DSHADE_DONE ? DSHADE_OUTPUT : DSHADE_MESSAGES, NULL));
    dshade_destroy(job);
    return (int)status;
}
