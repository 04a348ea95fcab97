/* Refuses the calls of functions with no body that could lose a gradient, or spoil one. */
#ifndef DSHADE_DIFF_PREPARE_UNREAD_H
#define DSHADE_DIFF_PREPARE_UNREAD_H

#include "diff/differ.h"

/* It `is_needed` where the derivative needs one of its results. */
void check_unread_call(Differ *differ, const Inst *call, Mode mode, bool is_needed);
/* `global` is one of which the derivative keeps its own copy. */
void check_unread_global(Differ *differ, const Inst *call, const Global *global);

/* Whether it was not read, and may read something that carries gradients. */
bool reads_gradients_unseen(const Differ *differ, const Function *function);

#endif
