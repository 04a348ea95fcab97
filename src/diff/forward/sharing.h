/* One derivative of a function serves all its calls: it has a gradient for each input that any of them needs. A shader
 * compiler drops what one call does not use. It cannot undo the form of a loop, though, nor the filling of an array. */
#ifndef DSHADE_DIFF_FORWARD_SHARING_H
#define DSHADE_DIFF_FORWARD_SHARING_H

#include "diff/forward/activity.h"

/* Looks at all the calls that it leads to. This goes before any of them is linearized. */
void survey_calls(Differ *differ, const Activity *root);

/* What to linearize for a call that has that Activity by itself. */
Activity *shared_activity(Differ *differ, const Activity *own);

#endif
