#include "lifetime.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

static volatile sig_atomic_t was_interrupted;
static pid_t parent;

void prepare_streams(void)
{
}

void prepare_process(void)
{
    /* With one thread, lavapipe settles each race in the same way every time. */
    setenv("LP_NUM_THREADS", "1", 0);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
}

void set_deadline(size_t seconds)
{
    alarm((unsigned)seconds);
}

double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void note_interrupt(int unused)
{
    (void)unused;
    was_interrupted = 1;
}

void catch_interrupts(void)
{
    struct sigaction action = {.sa_handler = note_interrupt, .sa_flags = SA_RESTART};
    parent = getppid();
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}

bool is_interrupted(void)
{
    return was_interrupted || getppid() != parent;
}
