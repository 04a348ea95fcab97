/* The active values of a function: those that are varied, and that a wanted output depends on. */
#ifndef DSHADE_DIFF_FORWARD_ACTIVITY_H
#define DSHADE_DIFF_FORWARD_ACTIVITY_H

#include "diff/forward/flow.h"

typedef struct Activity {
    const Flow *flow;
    bool *outputs;         /* whether each is both wanted and varied */
    Table active;          /* the Parts that are */
    struct Linear *linear; /* once it has been made */
} Activity;

/* The same question gets the same Activity. */
Activity *activity_of(Differ *differ, const Flow *flow, const bool *wanted);

/* NULL where callee_flow is. */
Activity *callee_activity(Differ *differ, const Activity *activity, const Inst *call);

bool is_active(const Activity *activity, const Value *value);
bool has_active_result(const Activity *activity, const Inst *inst);
/* Whether the derivative calls a derivative of the callee in its place. */
bool needs_derivative(Differ *differ, const Activity *activity, const Inst *call);

#endif
