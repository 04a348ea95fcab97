/* What twins change in the user's file: the declarations of new ones, the views of its own, and its root signatures. */
#ifndef DSHADE_REWRITE_TWINS_H
#define DSHADE_REWRITE_TWINS_H

#include "back/text/emitter.h"
#include "front/source_map.h"

/* Whole lines that go beside the twin's site, after the generated structs that its type has. */
typedef struct TwinLines {
    const char *text; /* may be NULL */
    bool is_before;
} TwinLines;

/* Adds the edits inside declarations and statements to `edits`. */
TwinLines edit_twin(Emitter *emitter, const SourceMap *map, const TwinSite *site, Edits *edits);
void edit_root_signatures(const SourceMap *map, Edits *edits);

const char *group_memory_declaration(Emitter *emitter, const Type *type, Name name);

#endif
