/* Folds, shares, hoists and removes, by rewrites that keep ties, `detach` and the user's rules. */
#ifndef DSHADE_OPT_SIMPLIFY_H
#define DSHADE_OPT_SIMPLIFY_H

#include "ir/ir.h"

/* Also sums up its effects. `pass` names what made the body, for the validator. */
void simplify(Module *module, Function *function, const char *pass);

#endif
