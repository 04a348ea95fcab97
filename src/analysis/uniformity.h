/* Which values are the same in all threads. Whatever is not known to be so varies. */
#ifndef DSHADE_ANALYSIS_UNIFORMITY_H
#define DSHADE_ANALYSIS_UNIFORMITY_H

#include "analysis/calls.h"
#include "analysis/threads.h"

typedef struct Uniformity {
    const Kernel *kernel; /* NULL outside an entry point's own body */
    Table values;
    Map callees; /* what each adds to the variation of its arguments */
    CallWalk walk;
} Uniformity;

Uniformity study_uniformity(Arena *arena, const Kernel *kernel, const Function *function);
/* That of the choice which of its regions runs, or how often. */
Variation variation_of_control(const Uniformity *uniformity, const Inst *construct);
Variation variation_of(const Uniformity *uniformity, const Value *value);
/* What an instruction with no regions adds to the variation of its operands. */
Variation own_variation(Uniformity *uniformity, const Inst *inst);
/* Whether all of a group's threads come to `inst` together, if any does. */
bool is_reached_together(const Uniformity *uniformity, const Inst *inst);
/* Whether threads have the same `value` if they agree on some values from outside `region`, which this adds to
 * `causes`. */
bool varies_only_with(Uniformity *uniformity, Value *value, const Region *region, Values *causes);

#endif
