#include "helper.h"

#include <stdarg.h>
#include <stdio.h>

void end_process(void)
{
    puts("end");
    fflush(stdout);
    _Exit(EXIT_SUCCESS);
}

void give_up(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("error ", stdout);
    vprintf(format, arguments);
    va_end(arguments);
    putchar('\n');
    end_process();
}

void *must_allocate(size_t count, size_t size)
{
    void *memory = allocate(count, size);
    MUST(memory);
    return memory;
}

void accept_crash(void *unused, const char *last_words)
{
    (void)unused, (void)last_words;
}

Placement read_placement(char *text, bool is_range)
{
    char *equals = strchr(text, '=');
    if (!equals)
        give_up("the order is not dshade's");
    Placement placement = {text, .is_range = is_range};
    for (char *end = equals; *end;)
        MUST(PUSH(placement.numbers, strtod(end + 1, &end)));
    *equals = 0;
    return placement;
}

void read_fields(void (*take)(void *order, const char *key, char *value), void *order)
{
    VEC(char) text = {0};
    prepare_streams();
    do {
        MUST(RESERVE(text, text.count + BUFSIZ + 2));
        text.count += fread(text.items + text.count, 1, BUFSIZ, stdin);
    } while (!feof(stdin) && !ferror(stdin));
    memset(text.items + text.count, 0, 2);
    for (char *key = text.items, *value; key < text.items + text.count; key = value) {
        value = key + strlen(key) + 1;
        size_t length = strlen(value);
        take(order, key, value);
        value += length + 1;
    }
}
