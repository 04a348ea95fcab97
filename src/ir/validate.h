/* Checks that a body in SSA form is well formed. */
#ifndef DSHADE_IR_VALIDATE_H
#define DSHADE_IR_VALIDATE_H

#include "ir/ir.h"

/* What is wrong with the body, or NULL. */
const char *find_fault(Module *module, const Function *function);

/* In debug builds, aborts with a dump if `pass` left a fault. */
void validate(Module *module, const Function *function, const char *pass);

#endif
