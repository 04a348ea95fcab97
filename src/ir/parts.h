/* Sets of the numbers in a vector, a matrix, an array or a struct, and how they move through the operations that only
 * put values together or take them apart. With these an analysis tells the lanes and fields of a variable apart. */
#ifndef DSHADE_IR_PARTS_H
#define DSHADE_IR_PARTS_H

#include "ir/ir.h"

/* One bit for each number, in order. A value with more numbers than there are bits has all of them, or none. */
typedef size_t Parts;
#define ALL_PARTS SIZE_MAX

bool has_few_parts(const Type *type);
Parts parts_of(const Type *type);
/* All of each innermost field that has one of `parts`. What is no struct counts as one field. */
Parts whole_fields(const Type *type, Parts parts);

/* Whether it only puts together, takes apart, or copies. */
bool moves_parts(const Inst *inst);
/* The parts of the result that may come from `parts` of that operand. Other operations mix all with all. */
Parts parts_given(const Inst *inst, size_t operand, Parts parts);
/* The parts of that operand that `parts` of the result may come from. */
Parts parts_taken(const Inst *inst, size_t operand, Parts parts);

#endif
