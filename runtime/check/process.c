#include "process.h"

#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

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
    timespec_get(&now, TIME_UTC);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
