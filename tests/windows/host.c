/* A host of libdshade with no manifest, a small stack, and a name that the library has inside too. */
#include <dshade.h>
#include <stdio.h>

const char *format_string = "%s";

int main(void)
{
    const char *arguments[] = {"--bwd", "f", "着色器\\é.hlsl"};
    dshade_job *job = dshade_create();
    dshade_status status = dshade_compile(job, sizeof arguments / sizeof *arguments, arguments);
    printf(format_string, dshade_result(job, status == DSHADE_DONE ? DSHADE_OUTPUT : DSHADE_MESSAGES, NULL));
    dshade_destroy(job);
    return (int)status;
}
