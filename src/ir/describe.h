/* Names for values that the user did not name. */
#ifndef DSHADE_IR_DESCRIBE_H
#define DSHADE_IR_DESCRIBE_H

#include "ir/ir.h"

/* Its own name, or else one that tells how it was made, as `dot_n_l` does, or which statement it is a part of. */
Name describe_value(Module *module, const Value *value);

/* The element that a call of an accessor is for: `x_i`, or `x_value` where the index has no short name. The callee's
 * `output.detail`, if it has one, stands for `x`. */
Name describe_access(Module *module, const Inst *call);

/* Names the result, and names values after the part that they play in a statement: `alpha_exponent`, `blend_k`. */
void name_by_role(Module *module, const Function *function);
/* `first_x`, `second_x` and so on. */
Name ordinal_name(Module *module, Name name, size_t index);

#endif
