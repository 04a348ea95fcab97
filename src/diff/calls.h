/* The last steps of differentiation, which leave as few generated functions as will do, and as short. */
#ifndef DSHADE_DIFF_CALLS_H
#define DSHADE_DIFF_CALLS_H

#include "diff/differ.h"

/* Points each call that the derivatives lead to at the function that the output has. */
void settle_calls(Differ *differ, Functions derivatives);

#endif
