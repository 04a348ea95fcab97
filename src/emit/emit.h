/* Prints what a module adds to the user's file. */
#ifndef DSHADE_EMIT_EMIT_H
#define DSHADE_EMIT_EMIT_H

#include "ir/ir.h"

Edits emit_module(Module *module, Dialect dialect);

#endif
