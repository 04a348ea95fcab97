#include "cli/runner.h"

#include <limits.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ;

static bool run_with(FILE *input, FILE *output)
{
    static const char name[] = "dshade-vulkan";
    char path[PATH_MAX + sizeof name] = {0};
    posix_spawn_file_actions_t actions;
    if (readlink("/proc/self/exe", path, PATH_MAX) <= 0 || posix_spawn_file_actions_init(&actions))
        return false;
    memcpy(strrchr(path, '/') + 1, name, sizeof name);
    pid_t child;
    bool has_started = !posix_spawn_file_actions_adddup2(&actions, fileno(input), STDIN_FILENO) &&
                       !posix_spawn_file_actions_adddup2(&actions, fileno(output), STDOUT_FILENO) &&
                       !posix_spawn(&child, path, &actions, NULL, (char *[]){path, "--order", NULL}, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (has_started)
        waitpid(child, NULL, 0);
    return has_started;
}

const char *run_on_vulkan(void *answer, const char *order, size_t length)
{
    char **text = answer;
    free(*text);
    *text = NULL;
    FILE *input = tmpfile(), *output = tmpfile();
    bool has_run = input && output && fwrite(order, 1, length, input) == length && !fseek(input, 0, SEEK_SET) &&
                   run_with(input, output) && !fseek(output, 0, SEEK_SET);
    if (has_run && getdelim(text, &(size_t){0}, 0, output) < 0)
        has_run = false;
    if (input)
        fclose(input);
    if (output)
        fclose(output);
    return has_run ? *text : NULL;
}
