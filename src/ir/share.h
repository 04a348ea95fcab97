/* The pure instructions that a builder has made, by what they compute. */
#ifndef DSHADE_IR_SHARE_H
#define DSHADE_IR_SHARE_H

#include "ir/ir.h"

typedef struct SharedTable SharedTable;

/* Where the last instruction like `draft` is kept; NULL is there if none is. `subject` is its type, callee or global.
 * `*table` may be NULL at first. */
Inst **find_shared(Arena *arena, SharedTable **table, const Inst *draft, const void *subject);

#endif
