#include "cli/runner.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

enum { LONGEST_PATH = 1 << 15 };

typedef struct Pipe {
    HANDLE reading, writing;
} Pipe;

/* The console interrupts the helper too. dshade-fit answers with its best result, which is still to be written. A
 * second interrupt ends both. */
static BOOL WINAPI outlive_one_interrupt(DWORD event)
{
    static bool was_interrupted;
    bool outlives = event == CTRL_C_EVENT && !was_interrupted;
    was_interrupted = true;
    return outlives;
}

/* The process is part of `job`, and ends when that is closed. */
static bool start(const char *program, HANDLE job, HANDLE input, HANDLE output)
{
    char own[LONGEST_PATH] = "", command[LONGEST_PATH + MAX_PATH];
    GetModuleFileNameA(NULL, own, sizeof own);
    const char *slash = strrchr(own, '\\');
    if (!slash)
        return false;
    snprintf(command, sizeof command, "\"%.*s\\%s.exe\" --order", (int)(slash - own), own, program);
    SetHandleInformation(input, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
    SetHandleInformation(output, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
    STARTUPINFOA streams = {.cb = sizeof streams,
                            .dwFlags = STARTF_USESTDHANDLES,
                            .hStdInput = input,
                            .hStdOutput = output,
                            .hStdError = GetStdHandle(STD_ERROR_HANDLE)};
    PROCESS_INFORMATION child;
    if (!CreateProcessA(NULL, command, NULL, NULL, TRUE, 0, NULL, NULL, &streams, &child))
        return false;
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {.BasicLimitInformation.LimitFlags =
                                                       JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE};
    SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits);
    AssignProcessToJobObject(job, child.hProcess);
    CloseHandle(child.hThread);
    CloseHandle(child.hProcess);
    return true;
}

/* NULL if there is no memory. */
static char *read_all(HANDLE pipe)
{
    char *text = NULL;
    DWORD count;
    for (size_t length = 0;; length += count) {
        char *longer = realloc(text, length + BUFSIZ + 1);
        if (!longer) {
            free(text);
            return NULL;
        }
        text = longer;
        if (!ReadFile(pipe, text + length, BUFSIZ, &count, NULL)) {
            text[length] = '\0';
            return text;
        }
    }
}

const char *run_helper(void *answer, const char *program, const char *order, size_t length)
{
    char **text = answer;
    free(*text);
    Pipe input = {0}, output = {0};
    HANDLE job = CreateJobObjectA(NULL, NULL);
    bool has_started = CreatePipe(&input.reading, &input.writing, NULL, 0) &&
                       CreatePipe(&output.reading, &output.writing, NULL, 0) &&
                       start(program, job, input.reading, output.writing);
    CloseHandle(input.reading);
    CloseHandle(output.writing);
    if (!strcmp(program, "dshade-fit"))
        SetConsoleCtrlHandler(outlive_one_interrupt, TRUE);
    /* A helper reads its whole order before it answers, so neither waits for the other. */
    DWORD written;
    bool has_order = has_started && WriteFile(input.writing, order, (DWORD)length, &written, NULL);
    CloseHandle(input.writing);
    *text = has_order ? read_all(output.reading) : NULL;
    CloseHandle(output.reading);
    CloseHandle(job);
    return *text;
}
