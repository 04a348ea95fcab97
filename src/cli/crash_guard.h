/* Makes a crash of glslang an error like any other. */
#ifndef DSHADE_CLI_CRASH_GUARD_H
#define DSHADE_CLI_CRASH_GUARD_H

/* A dshade_guard. A crash shows the last words, and ends the program with the status for wrong input. */
void guard_against_crash(void *unused, const char *last_words);

#endif
