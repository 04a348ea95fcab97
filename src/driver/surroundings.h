/* Runs work in surroundings that do not depend on the caller's: on a large stack, in the "C" locale, and with floats
 * rounded and kept as IEEE 754 has them by default. */
#ifndef DSHADE_DRIVER_SURROUNDINGS_H
#define DSHADE_DRIVER_SURROUNDINGS_H

#include <stddef.h>

/* The passes recurse as deep as docs/limits.md lets input nest. Only the pages that are used take memory. */
enum { STACK_BYTES = 8 << 20 };

/* Where the caller's stack is too small, this waits for a thread of its own. It does nothing where the system has no
 * room for one. */
void run_in_known_surroundings(void (*work)(void *), void *data, size_t callers_stack);

#endif
