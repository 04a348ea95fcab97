/* Makes a function, and all that it calls, fit to be differentiated: substitutes are in place, `no_diff` is DETACH,
 * and globals that change or carry gradients are extra parameters. For backward mode it also loses its side effects,
 * so that any part of it can be run again. */
#ifndef DSHADE_DIFF_PREPARE_PREPARE_H
#define DSHADE_DIFF_PREPARE_PREPARE_H

#include "diff/prepare/hazards.h"

typedef struct Prepared {
    Function *function; /* the user's own, where that gives the same values and effects; NULL while in hand */
    Footprint footprint;
    Functions rules;                /* the user's rules that its derivative calls */
    VEC(const Inst *) unread_calls; /* one for each function that it calls whose body could not be read */
} Prepared;

const Prepared *prepare(Differ *differ, Function *function, Mode mode);

#endif
