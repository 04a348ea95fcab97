/* A backward step computes again what it needs of the statement that it is for, as one would by hand. The user's own
 * statement then stays in one piece, and shader compilers merge the two. */
#ifndef DSHADE_BACK_TEXT_REPEATS_H
#define DSHADE_BACK_TEXT_REPEATS_H

#include "back/text/emitter.h"

void repeat_in_backward_steps(Emitter *emitter, Function *function);

/* Whether compilers merge two calls of it with the same arguments, at no cost worth counting. */
bool is_plain_arithmetic(const Function *function);

#endif
