/* Looks through a function and all that it calls. */
#ifndef DSHADE_ANALYSIS_CALLS_H
#define DSHADE_ANALYSIS_CALLS_H

#include "ir/ir.h"

typedef bool InstTest(const Inst *inst, const void *data);

/* The first instruction that passes the test, or NULL. A derivative that has no body yet stands for its primal. */
const Inst *find_inst(const Module *module, const Function *function, InstTest *test, const void *data);

#endif
