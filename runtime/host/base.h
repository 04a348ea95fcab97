/* Failure, memory and lists. Inside the library, a function that fails has called `fail`, and gives false or NULL. */
#ifndef DSHADE_HOST_BASE_H
#define DSHADE_HOST_BASE_H

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "dshade-run.h"

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

#if defined __MINGW32__ && !defined __clang__ /* whose `printf` is Microsoft's, from before C99 */
#define PRINTF_LIKE(format_at, first_at) __attribute__((format(gnu_printf, format_at, first_at)))
#else
#define PRINTF_LIKE(format_at, first_at) __attribute__((format(printf, format_at, first_at)))
#endif

/* The arguments may hold the last message. */
void note_failure(dshade_run_status status, const char *format, ...) PRINTF_LIKE(2, 3);
/* Adds to the end of the last message. */
void explain(const char *format, ...) PRINTF_LIKE(1, 2);
/* Always false. It is a macro so that compilers and analyzers can see that. */
#define fail(...) (note_failure(__VA_ARGS__), false)

static inline dshade_run_status status_of(bool succeeded)
{
    return succeeded ? DSHADE_RUN_DONE : dshade_last_status();
}

/* Fails for a pointer of NULL that a user gave. */
#define IS_GIVEN(pointer) ((pointer) || fail(DSHADE_RUN_WRONG_CALL, "%s: '%s' is NULL", __func__, #pointer))

/* Zeroed. */
void *allocate(size_t count, size_t size);
char *copy_text(const char *text, size_t length);
/* Adds to a string that is on the heap, or NULL. */
bool append_text(char **text, const char *format, ...) PRINTF_LIKE(2, 3);

#define VEC(T)                                                                                                         \
    struct {                                                                                                           \
        T *items;                                                                                                      \
        size_t count, capacity;                                                                                        \
    }
bool make_room(void *items, size_t *capacity, size_t count, size_t size);
#define RESERVE(vec, wanted)                                                                                           \
    ((wanted) <= (vec).capacity || make_room(&(vec).items, &(vec).capacity, wanted, sizeof *(vec).items))
#define PUSH(vec, ...) (RESERVE(vec, (vec).count + 1) && ((vec).items[(vec).count++] = (__VA_ARGS__), true))
#define LAST(vec) ((vec).items[(vec).count - 1])
#define FOR_EACH(i, vec) for (size_t i = 0; i < (vec).count; i++)

static inline size_t round_up(size_t number, size_t unit)
{
    return (number + unit - 1) / unit * unit;
}

static inline bool is_same(const char *a, const char *b)
{
    return a && b && !strcmp(a, b);
}

/* Which of the words that spaces or commas separate it is, from 0; or -1. */
int place_among(const char *word, const char *words);

#endif
