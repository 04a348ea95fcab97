#include "driver/surroundings.h"

#include <fenv.h>
#include <locale.h>
#include <pthread.h>
#ifdef __APPLE__
#include <xlocale.h>
#endif

typedef struct Task {
    void (*work)(void *);
    void *data;
} Task;

static void *run_task(void *data)
{
    const Task *task = data;
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        return NULL;
    locale_t callers_locale = uselocale(plain);
    fenv_t callers_floats; /* a new thread inherits these too */
    fegetenv(&callers_floats);
    fesetenv(FE_DFL_ENV);
    task->work(task->data);
    fesetenv(&callers_floats);
    uselocale(callers_locale);
    freelocale(plain);
    return NULL;
}

void run_in_known_surroundings(void (*work)(void *), void *data, size_t callers_stack)
{
    Task task = {work, data};
    pthread_attr_t attributes;
    pthread_t thread;
    if (callers_stack >= STACK_BYTES) {
        run_task(&task);
    } else if (!pthread_attr_init(&attributes)) {
        if (!pthread_attr_setstacksize(&attributes, STACK_BYTES) &&
            !pthread_create(&thread, &attributes, run_task, &task))
            pthread_join(thread, NULL);
        pthread_attr_destroy(&attributes);
    }
}
