/* What the program asks and tells the system as it starts. */
#ifndef DSHADE_CLI_PROCESS_H
#define DSHADE_CLI_PROCESS_H

#include <stdbool.h>
#include <stddef.h>

/* After it, the standard streams pass bytes as they are, and a write that cannot be done fails with an errno. */
void prepare_process(void);
/* Of the main thread; 0 where that is not known. */
size_t stack_bytes(void);
/* Whether standard error is a terminal that has colours. */
bool terminal_has_colour(void);

#endif
