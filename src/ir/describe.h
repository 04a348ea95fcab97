/* Names for values that the user did not name. */
#ifndef DSHADE_IR_DESCRIBE_H
#define DSHADE_IR_DESCRIBE_H

#include "ir/ir.h"

/* Its own name, or else one that tells how it was made: `alpha_squared`, `length_to`. */
Name describe_value(Module *module, const Value *value);

/* Names values after the part that they play: `radicand`, `denominator`, `result`. */
void name_by_role(Module *module, const Function *function);

#endif
