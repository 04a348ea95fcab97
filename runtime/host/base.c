#include "base.h"

#include <stdarg.h>
#include <stdio.h>

enum { MESSAGE_BYTES = 8192 };

static _Thread_local dshade_run_status last_status;
static _Thread_local char last_message[MESSAGE_BYTES];

dshade_run_status dshade_last_status(void)
{
    return last_status;
}

const char *dshade_last_message(void)
{
    return last_message;
}

void note_failure(dshade_run_status status, const char *format, ...)
{
    char message[MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    memcpy(last_message, message, strlen(message) + 1);
    last_status = status;
}

void explain(const char *format, ...)
{
    size_t length = strlen(last_message);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(last_message + length, sizeof last_message - length, format, arguments);
    va_end(arguments);
}

static void *or_fail(void *memory)
{
    if (!memory)
        note_failure(DSHADE_RUN_NO_MEMORY, "the host is out of memory");
    return memory;
}

void *allocate(size_t count, size_t size)
{
    return or_fail(calloc(MAX(count, 1), MAX(size, 1)));
}

char *copy_text(const char *text, size_t length)
{
    char *copy = allocate(length + 1, 1);
    return copy ? memcpy(copy, text, length) : NULL;
}

bool append_text(char **text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t start = *text ? strlen(*text) : 0, room = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *longer = or_fail(realloc(*text, start + room));
    if (!longer)
        return false;
    va_start(arguments, format);
    vsnprintf(longer + start, room, format, arguments);
    va_end(arguments);
    *text = longer;
    return true;
}

bool make_room(void *items, size_t *capacity, size_t count, size_t size)
{
    void *memory;
    memcpy(&memory, items, sizeof memory);
    size_t wanted = MAX(count, 2 * *capacity + 4);
    memory = or_fail(wanted <= SIZE_MAX / size ? realloc(memory, wanted * size) : NULL);
    if (!memory)
        return false;
    memcpy(items, &memory, sizeof memory);
    *capacity = wanted;
    return true;
}

int place_among(const char *word, const char *words)
{
    for (int place = 0; word && words && *(words += strspn(words, " ,")); place++) {
        size_t length = strcspn(words, " ,");
        if (!strncmp(word, words, length) && !word[length])
            return place;
        words += length;
    }
    return -1;
}
