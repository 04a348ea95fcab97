/* Prints what a module adds to the user's file. */
#ifndef DSHADE_EMIT_EMIT_H
#define DSHADE_EMIT_EMIT_H

#include "ir/ir.h"

/* With `is_header`, the new declarations are to follow the whole file. */
Edits emit_module(Module *module, Dialect dialect, bool is_header);

#endif
