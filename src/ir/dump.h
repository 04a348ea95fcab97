/* The IR as text, for --dump-ir and for tests. */
#ifndef DSHADE_IR_DUMP_H
#define DSHADE_IR_DUMP_H

#include "ir/ir.h"

const char *dump_function(Arena *arena, const Function *function);

#endif
