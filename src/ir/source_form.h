/* The two steps from source form to SSA. */
#ifndef DSHADE_IR_SOURCE_FORM_H
#define DSHADE_IR_SOURCE_FORM_H

#include "ir/build.h"

/* Turns BLOCKs, REPEATs and jumps into IFs and LOOPs. Stops at what finish_source_form says is too deep. */
const Inst *remove_jumps(Module *module, Function *function);

/* Turns VARIABLEs into values. The body may already have yields and carried values. */
void promote_variables(Module *module, Function *function);

/* If `repeat` counts, takes its test out, and gives the counter's VARIABLE and its bound, which now stands before it.
 */
Value *take_counter(Inst *repeat, Counter *counter, Value **end);

/* Whether a CONTINUE goes to its step. */
bool is_continued(const Inst *repeat);

#endif
