#define _XOPEN_SOURCE 700 /* NOLINT(bugprone-reserved-identifier): glibc declares sigaltstack only so */
#include "cli/crash_guard.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "driver/dshade.h"

static const int crashes[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
enum { CRASH_COUNT = sizeof crashes / sizeof *crashes };

static const char *volatile words;

static void say_last_words(int crash)
{
    (void)crash;
    const char *rest = words;
    for (ssize_t written; *rest && (written = write(STDERR_FILENO, rest, strlen(rest))) > 0;)
        rest += written;
    _exit(DSHADE_WRONG_INPUT);
}

void guard_against_crash(void *unused, const char *last_words)
{
    static char spare_stack[1 << 16]; /* for the handler, since the crash may be an overflow of the thread's own */
    static stack_t stack_before;
    static struct sigaction before[CRASH_COUNT];
    (void)unused;
    words = last_words;
    struct sigaction action = {.sa_handler = say_last_words, .sa_flags = SA_ONSTACK};
    stack_t stack = {.ss_sp = spare_stack, .ss_size = sizeof spare_stack};
    sigaltstack(last_words ? &stack : &stack_before, last_words ? &stack_before : NULL);
    for (int i = 0; i < CRASH_COUNT; i++)
        sigaction(crashes[i], last_words ? &action : &before[i], last_words ? &before[i] : NULL);
}
