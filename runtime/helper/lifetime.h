/* All that dshade-vulkan and dshade-fit need of the operating system, beyond standard C. */
#ifndef DSHADE_HELPER_LIFETIME_H
#define DSHADE_HELPER_LIFETIME_H

#include <stdbool.h>
#include <stddef.h>

/* Makes standard input and output pass bytes as they are. */
void prepare_streams(void);
/* For a run that must repeat itself, and whose crash dshade reports. */
void prepare_process(void);
/* No driver can stop a shader, so the process ends then. It takes the place of the deadline before. */
void set_deadline(size_t seconds);
double seconds_now(void);

void catch_interrupts(void);
/* Whether the user has asked to stop, or dshade has gone. */
bool is_interrupted(void);

#endif
