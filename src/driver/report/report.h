/* --report-json: all that a host needs in order to run each entry point of the output. docs/report.md has the format.
 *
 * Numbers, layouts and device features are read from the entry point's SPIR-V module, which is made for the purpose
 * where the output is source. Roles, twins and sampler modes come from the first reading, since the output has lost
 * them. */
#ifndef DSHADE_DRIVER_REPORT_REPORT_H
#define DSHADE_DRIVER_REPORT_REPORT_H

#include "driver/options.h"

/* What a run has made. */
typedef struct Translation {
    PlainSource source;
    const Mapping *mapping; /* NULL without --map */
    const Kernels *kernels;
    SpirvModule module; /* with no words unless the output is SPIR-V */
} Translation;

/* An entry point that has no module gets a warning, and only what the first reading knows. */
Text report_as_json(Context *context, const Options *options, const Translation *translation);

#endif
