#include "cli/runner.h"

#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __APPLE__
#include <mach-o/dyld.h>
#endif

extern char **environ;

static volatile sig_atomic_t running_child, interrupts;

/* dshade-fit answers an interrupt with its best result, which is still to be written. A second one does not wait for
 * its step to end. */
static void pass_on_interrupt(int unused)
{
    (void)unused;
    if (running_child)
        kill(running_child, interrupts++ ? SIGKILL : SIGINT);
}

static void wait_for(pid_t child, bool outlives_interrupts)
{
    struct sigaction action = {.sa_handler = pass_on_interrupt, .sa_flags = SA_RESTART};
    running_child = child;
    if (outlives_interrupts) {
        sigaction(SIGINT, &action, NULL);
        sigaction(SIGTERM, &action, NULL);
    }
    waitpid(child, NULL, 0);
    running_child = 0;
}

/* The path of this program, behind any links. `path` is zeroed. */
static bool find_own_path(char path[PATH_MAX])
{
#ifdef __APPLE__
    char called[PATH_MAX];
    return !_NSGetExecutablePath(called, &(uint32_t){PATH_MAX}) && realpath(called, path);
#else
    return readlink("/proc/self/exe", path, PATH_MAX - 1) > 0;
#endif
}

static bool run_with(const char *program, FILE *input, FILE *output)
{
    char own[PATH_MAX] = {0}, path[PATH_MAX + NAME_MAX];
    posix_spawn_file_actions_t actions;
    if (!find_own_path(own) || posix_spawn_file_actions_init(&actions))
        return false;
    snprintf(path, sizeof path, "%.*s/%s", (int)(strrchr(own, '/') - own), own, program);
    pid_t child;
    bool has_started = !posix_spawn_file_actions_adddup2(&actions, fileno(input), STDIN_FILENO) &&
                       !posix_spawn_file_actions_adddup2(&actions, fileno(output), STDOUT_FILENO) &&
                       !posix_spawn(&child, path, &actions, NULL, (char *[]){path, "--order", NULL}, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (has_started)
        wait_for(child, !strcmp(program, "dshade-fit"));
    return has_started;
}

const char *run_helper(void *answer, const char *program, const char *order, size_t length)
{
    char **text = answer;
    free(*text);
    *text = NULL;
    FILE *input = tmpfile(), *output = tmpfile();
    bool has_run = input && output && fwrite(order, 1, length, input) == length && !fseek(input, 0, SEEK_SET) &&
                   run_with(program, input, output) && !fseek(output, 0, SEEK_SET);
    if (has_run && getdelim(text, &(size_t){0}, 0, output) < 0)
        has_run = false;
    if (input)
        fclose(input);
    if (output)
        fclose(output);
    return has_run ? *text : NULL;
}
