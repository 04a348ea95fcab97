/* --check on an entry point, which the program dshade-vulkan does. Beside what driver/orders.h lists, it answers:
 *
 *     try        what it is about to do. If it dies then, it is run again, and told that this was `fatal`.
 *     say        a line of the verdict
 *     note       a note
 *     refusal    the compiler's own message
 *     disagrees  the errors are of a wrong derivative */
#ifndef DSHADE_DRIVER_DEVICE_CHECK_H
#define DSHADE_DRIVER_DEVICE_CHECK_H

#include "driver/options.h"

/* Adds to `verdicts`, and reports an error if the check fails. Where the compiler refused the shader, it gives the
 * first line of that message, and reports nothing; else NULL. */
const char *check_entry_point(Context *context, const Options *options, const Preprocessed *file, Text source,
                              const Function *entry, Text *verdicts);

#endif
