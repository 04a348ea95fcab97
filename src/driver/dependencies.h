/* The rule for make that -MD asks for. */
#ifndef DSHADE_DRIVER_DEPENDENCIES_H
#define DSHADE_DRIVER_DEPENDENCIES_H

#include "driver/options.h"

/* Reports an error for a name that make cannot spell. */
Text dependency_rule(Context *context, const Options *options, Strings includes);

#endif
