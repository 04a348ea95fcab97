/* What follows an early exit is inside the other side of its IF. That prints flat, except in a backward derivative,
 * which has more to do after each IF. So a long chain of exits is cut into pieces, which run under a flag. */
#ifndef DSHADE_OPT_EXITS_H
#define DSHADE_OPT_EXITS_H

#include "ir/ir.h"

void cut_chains_of_exits(Module *module, Function *function);

#endif
