/* The program: gives its arguments to the library, and writes what comes back. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/crash_guard.h"
#include "cli/output_files.h"
#include "cli/process.h"
#include "cli/runner.h"
#include "driver/dshade.h"

static bool wants_colour(void)
{
    const char *no_colour = getenv("NO_COLOR");
    return !(no_colour && *no_colour) && terminal_has_colour();
}

static void show(const dshade_job *job, dshade_part part)
{
    const char *text = dshade_result(job, part, NULL);
    if (text)
        fputs(text, stderr);
    fflush(stderr); /* Windows buffers it where it is no console */
}

/* In the form of the library's messages. Control characters in the path must not reach the terminal. */
static void report_failed_write(const char *path, int cause)
{
    fputs(wants_colour() ? "\033[1mdshade: \033[1;31merror: \033[0m" : "dshade: error: ", stderr);
    fputs("cannot write '", stderr);
    for (; *path; path++)
        fputc((unsigned char)*path < ' ' && *path != '\t' ? '?' : *path, stderr);
    fprintf(stderr, "': %s\n", strerror(cause));
}

/* To its file, or else to standard output. Gives whether that worked, or there is no such part. */
static bool save(const dshade_job *job, dshade_part part)
{
    size_t length;
    const char *bytes = dshade_result(job, part, &length), *path = dshade_result_path(job, part);
    if (!bytes || write_output(path, bytes, length))
        return true;
    report_failed_write(path ? path : "<stdout>", errno);
    return false;
}

int main(int argc, char **argv)
{
    prepare_process();
    dshade_job *job = dshade_create();
    if (!job) {
        fputs("dshade: error: out of memory\n", stderr);
        return DSHADE_WRONG_INPUT;
    }
    dshade_set_stack_size(job, stack_bytes()); /* starting a thread would add a tenth to a short run */
    dshade_set_colour(job, wants_colour());
    dshade_set_guard(job, guard_against_crash, NULL);
    char *answer = NULL;
    dshade_set_runner(job, run_helper, &answer);
    dshade_status status = dshade_compile(job, argc ? (size_t)argc - 1 : 0, (const char *const *)argv + 1);
    show(job, DSHADE_IR);
    show(job, DSHADE_REPORT);
    bool is_saved = save(job, DSHADE_VERDICTS);
    show(job, DSHADE_MESSAGES);
    is_saved = is_saved && save(job, DSHADE_REPORT_JSON) && save(job, DSHADE_DEPENDENCIES) && save(job, DSHADE_OUTPUT);
    dshade_destroy(job);
    free(answer);
    return is_saved ? (int)status : DSHADE_WRONG_INPUT;
}
