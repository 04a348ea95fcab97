/* What a file offers to a host, whether or not a derivative reaches it. */
#ifndef DSHADE_FRONT_INTERFACE_OUTLINE_H
#define DSHADE_FRONT_INTERFACE_OUTLINE_H

#include "front/source_map.h"

typedef struct EntryPoint {
    Name name;
    Stage stage; /* STAGE_UNSAID where GLSL does not show it */
    const Span *span;
} EntryPoint;

typedef struct Outline {
    VEC(EntryPoint) entry_points;
    Globals supplied; /* resources and uniforms, each with its Memory, and specialization constants */
} Outline;

/* `entry` is the entry point that the options name, and `stage` is theirs for it. This reads further declarations, so
 * it comes after the output has been made. It passes over those that it cannot read. */
Outline outline_file(const SourceMap *map, const char *entry, Stage stage);

/* Whether GLSL has a uniform that holds numbers and stands outside any block. */
bool has_loose_uniform(const SourceMap *map);

#endif
