/* Prints what a module adds to the user's file. */
#ifndef DSHADE_REWRITE_DECLARATIONS_H
#define DSHADE_REWRITE_DECLARATIONS_H

#include "front/source_map.h"

/* With `is_header`, the new declarations are to follow the whole file. */
Edits plan_edits(const SourceMap *map, Dialect dialect, bool is_header);

#endif
