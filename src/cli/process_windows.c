/* The arguments and paths of the program are UTF-8 because its manifest says so. */
#include "cli/process.h"

#include <fcntl.h>
#include <io.h>
#include <stdio.h>
#include <stdlib.h>
#include <windows.h>

static UINT shells_code_page;

static void restore_code_page(void)
{
    SetConsoleOutputCP(shells_code_page);
}

void prepare_process(void)
{
    _setmode(_fileno(stdin), _O_BINARY);
    _setmode(_fileno(stdout), _O_BINARY);
    _setmode(_fileno(stderr), _O_BINARY);
    /* A console has a code page of its own, which it keeps after the program has ended. */
    shells_code_page = GetConsoleOutputCP();
    if (shells_code_page && SetConsoleOutputCP(CP_UTF8))
        atexit(restore_code_page);
}

size_t stack_bytes(void)
{
    return 0;
}

bool terminal_has_colour(void)
{
    HANDLE console = GetStdHandle(STD_ERROR_HANDLE);
    DWORD mode;
    return GetConsoleMode(console, &mode) && SetConsoleMode(console, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
}
