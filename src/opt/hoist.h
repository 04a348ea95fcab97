/* Moves what is the same on every trip out of a loop. */
#ifndef DSHADE_OPT_HOIST_H
#define DSHADE_OPT_HOIST_H

#include "ir/ir.h"

/* Arithmetic on floats stays in the user's statement, unless the loop `is_differentiated` and its gradient would cost
 * much on each trip. Shader compilers move the values themselves. */
void hoist_invariants(Arena *scratch, Inst *loop, bool is_differentiated);

#endif
