#include "cli/crash_guard.h"

#include <signal.h>
#include <string.h>
#include <windows.h>

#include "driver/dshade.h"

static const char *volatile words;

static void say_last_words(int unused)
{
    (void)unused;
    DWORD written;
    WriteFile(GetStdHandle(STD_ERROR_HANDLE), words, (DWORD)strlen(words), &written, NULL);
    TerminateProcess(GetCurrentProcess(), DSHADE_WRONG_INPUT);
}

static LONG WINAPI catch_crash(EXCEPTION_POINTERS *unused)
{
    (void)unused;
    say_last_words(0);
    return EXCEPTION_EXECUTE_HANDLER;
}

void guard_against_crash(void *unused, const char *last_words)
{
    static LPTOP_LEVEL_EXCEPTION_FILTER before;
    ULONG spare_stack = 1 << 16; /* for the handler, since the crash may be an overflow of the stack */
    (void)unused;
    words = last_words;
    SetThreadStackGuarantee(&spare_stack);
    before = SetUnhandledExceptionFilter(last_words ? catch_crash : before);
    signal(SIGABRT, last_words ? say_last_words : SIG_DFL);
}
