#include "cli/process.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

void prepare_process(void)
{
    /* A limit on file size is then an error like a full disk. */
    signal(SIGXFSZ, SIG_IGN);
}

size_t stack_bytes(void)
{
    struct rlimit stack;
    return getrlimit(RLIMIT_STACK, &stack) ? 0 : (size_t)stack.rlim_cur;
}

bool terminal_has_colour(void)
{
    const char *terminal = getenv("TERM");
    return isatty(STDERR_FILENO) && terminal && strcmp(terminal, "dumb") != 0;
}
