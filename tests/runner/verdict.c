// The three ways that a test ends. _Exit keeps a leak checker from judging the judge.
#include "runner.h"

#include <stdio.h>
#include <stdlib.h>

enum { EXIT_SKIPPED = 77 };

void pass(void)
{
    _Exit(EXIT_SUCCESS);
}

void skip(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "%s\n", g_strdup_vprintf(format, arguments));
    va_end(arguments);
    _Exit(EXIT_SKIPPED);
}

void fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "%s\n", g_strdup_vprintf(format, arguments));
    va_end(arguments);
    _Exit(EXIT_FAILURE);
}
