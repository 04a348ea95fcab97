#include "base/text.h"

#include <stdio.h>
#include <string.h>

static char *extend(Text *text, size_t length)
{
    text->bytes = arena_grow(text->arena, text->bytes, text->length + length, &text->capacity, 1);
    text->length += length;
    text->bytes[text->length] = '\0';
    return text->bytes + text->length - length;
}

void text_append(Text *text, const char *bytes, size_t length)
{
    if (length)
        memcpy(extend(text, length), bytes, length);
}

void text_add(Text *text, const char *string)
{
    text_append(text, string, strlen(string));
}

void text_vformat(Text *text, const char *format, va_list arguments)
{
    char small[256];
    va_list again;
    va_copy(again, arguments);
    size_t length = (size_t)vsnprintf(small, sizeof small, format, again);
    va_end(again);
    if (length < sizeof small)
        memcpy(extend(text, length), small, length);
    else
        vsnprintf(extend(text, length), length + 1, format, arguments);
}

void text_format(Text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_vformat(text, format, arguments);
    va_end(arguments);
}

const char *text_string(const Text *text)
{
    return text->length ? text->bytes : "";
}

const char *format_string(Arena *arena, const char *format, ...)
{
    Text text = {.arena = arena};
    va_list arguments;
    va_start(arguments, format);
    text_vformat(&text, format, arguments);
    va_end(arguments);
    return text_string(&text);
}

bool is_listed(const char *word, const char *list)
{
    size_t length = strlen(word);
    for (const char *at = list; length && (at = strstr(at, word)); at++)
        if ((at == list || at[-1] == ' ') && (!at[length] || at[length] == ' '))
            return true;
    return false;
}

bool fits_pattern(const char *word, const char *pattern)
{
    const char *after_star = NULL, *star_end = NULL;
    while (*word)
        if (*pattern == '*')
            after_star = ++pattern, star_end = word;
        else if (*pattern == *word || *pattern == '?')
            pattern++, word++;
        else if (after_star)
            pattern = after_star, word = ++star_end;
        else
            return false;
    return !pattern[strspn(pattern, "*")];
}
