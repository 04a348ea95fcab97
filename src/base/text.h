/* A growing string in an arena. */
#ifndef DSHADE_BASE_TEXT_H
#define DSHADE_BASE_TEXT_H

#include <stdarg.h>

#include "base/arena.h"

#if defined __MINGW32__ && !defined __clang__ /* whose `printf` is Microsoft's, from before C99 */
#define PRINTF_LIKE(format_at, first_at) __attribute__((format(gnu_printf, format_at, first_at)))
#else
#define PRINTF_LIKE(format_at, first_at) __attribute__((format(printf, format_at, first_at)))
#endif

/* Start one as `{.arena = arena}`. */
typedef struct Text {
    Arena *arena;
    char *bytes;
    size_t length, capacity;
} Text;

void text_append(Text *text, const char *bytes, size_t length);
void text_add(Text *text, const char *string);
void text_format(Text *text, const char *format, ...) PRINTF_LIKE(2, 3);
void text_vformat(Text *text, const char *format, va_list arguments) PRINTF_LIKE(2, 0);

/* Ends in a NUL, and is never NULL. */
const char *text_string(const Text *text);

const char *format_string(Arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);

/* Whether `word` is one of those that spaces separate in `list`. */
bool is_listed(const char *word, const char *list);
/* In `pattern`, * stands for any text and ? for any byte. */
bool fits_pattern(const char *word, const char *pattern);

#endif
