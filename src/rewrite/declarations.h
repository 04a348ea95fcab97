/* Prints what a module adds to the user's file. */
#ifndef DSHADE_REWRITE_DECLARATIONS_H
#define DSHADE_REWRITE_DECLARATIONS_H

#include "ir/ir.h"

/* With `is_header`, the new declarations are to follow the whole file. */
Edits emit_module(Module *module, Dialect dialect, bool is_header);

#endif
