#include "lifetime.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <windows.h>

static volatile sig_atomic_t was_interrupted;

void prepare_streams(void)
{
    _setmode(_fileno(stdin), _O_BINARY);
    _setmode(_fileno(stdout), _O_BINARY);
}

void prepare_process(void)
{
    /* With one thread, lavapipe settles each race in the same way every time. */
    if (!getenv("LP_NUM_THREADS"))
        _putenv("LP_NUM_THREADS=1");
    SetErrorMode(SEM_NOGPFAULTERRORBOX);
}

static void CALLBACK end_at_deadline(void *unused, BOOLEAN is_due)
{
    (void)unused, (void)is_due;
    TerminateProcess(GetCurrentProcess(), EXIT_FAILURE);
}

void set_deadline(size_t seconds)
{
    static HANDLE timer;
    if (timer)
        DeleteTimerQueueTimer(NULL, timer, NULL);
    timer = NULL;
    if (seconds && seconds < MAXLONG / 1000)
        CreateTimerQueueTimer(&timer, NULL, end_at_deadline, NULL, 1000 * (DWORD)seconds, 0, WT_EXECUTEONLYONCE);
}

double seconds_now(void)
{
    return 1e-3 * (double)GetTickCount64();
}

static void note_interrupt(int unused)
{
    (void)unused;
    was_interrupted = 1;
}

void catch_interrupts(void)
{
    signal(SIGINT, note_interrupt);
}

/* The system ends this process with dshade's. */
bool is_interrupted(void)
{
    return was_interrupted;
}
