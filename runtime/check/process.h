/* All that dshade-vulkan needs of the operating system, beyond standard C. */
#ifndef DSHADE_CHECK_PROCESS_H
#define DSHADE_CHECK_PROCESS_H

#include <stddef.h>

void prepare_process(void);
/* No driver can stop a shader, so the process ends then. It takes the place of the deadline before. */
void set_deadline(size_t seconds);
double seconds_now(void);

#endif
