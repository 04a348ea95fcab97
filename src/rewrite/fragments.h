/* What the text of a fragment entry point gains, beside the call of its derivative. */
#ifndef DSHADE_REWRITE_FRAGMENTS_H
#define DSHADE_REWRITE_FRAGMENTS_H

#include "back/text/emitter.h"
#include "front/source_map.h"

/* Before any function is legalized. */
void declare_coverage(Emitter *emitter, Edits *edits);
/* The statements of its new body, around that `call`. Adds the other edits to the entry point. */
const char *edit_fragment_entry(Emitter *emitter, const Mention *body, const char *call, Edits *edits);

#endif
