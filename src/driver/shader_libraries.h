/* The files under runtime/, which tools/embed turns into C as dshade is built. */
#ifndef DSHADE_DRIVER_SHADER_LIBRARIES_H
#define DSHADE_DRIVER_SHADER_LIBRARIES_H

#include "base/files.h"

extern const BuiltInFile shader_libraries[];

#endif
