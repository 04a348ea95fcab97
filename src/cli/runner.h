/* Runs dshade-vulkan or dshade-fit, from the folder that this program is in. */
#ifndef DSHADE_CLI_RUNNER_H
#define DSHADE_CLI_RUNNER_H

#include <stddef.h>

/* A dshade_runner. `answer` is a `char **`, whose string it frees and replaces. */
const char *run_helper(void *answer, const char *program, const char *order, size_t length);

#endif
