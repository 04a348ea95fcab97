#include "driver/surroundings.h"

#include <fenv.h>
#include <locale.h>
#include <process.h>
#include <windows.h>

typedef struct WindowsTask {
    void (*work)(void *);
    void *data;
} WindowsTask;

static unsigned __stdcall run_task(void *data)
{
    const WindowsTask *task = data;
    /* The old msvcrt.dll has no locale for one thread. The job then refuses a host's that would misread numbers. */
    if (_configthreadlocale(_ENABLE_PER_THREAD_LOCALE) != -1)
        setlocale(LC_ALL, "C");
    fesetenv(FE_DFL_ENV);
    task->work(task->data);
    return 0;
}

/* It always starts a thread, which takes its locale with it as it ends. */
void run_in_known_surroundings(void (*work)(void *), void *data, size_t callers_stack)
{
    (void)callers_stack;
    WindowsTask task = {work, data};
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the C library gives the handle as a number */
    HANDLE thread = (HANDLE)_beginthreadex(NULL, STACK_BYTES, run_task, &task, STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
    if (thread) {
        WaitForSingleObject(thread, INFINITE);
        CloseHandle(thread);
    }
}
