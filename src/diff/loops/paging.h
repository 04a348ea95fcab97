/* With --tape, the trips that a loop's own checkpoints have no room for keep their state in a buffer, for as long as
 * that has free pages. A short run never touches it, and the trips that find it full are replayed as ever. */
#ifndef DSHADE_DIFF_LOOPS_PAGING_H
#define DSHADE_DIFF_LOOPS_PAGING_H

#include "diff/loops/loops.h"

typedef struct Paging {
    Reversal *reversal;
    uint32_t rows;         /* that a trip takes */
    uint32_t first;        /* of the trips that may go to the buffer */
    Value *room;           /* for how many of those the forward sweep has pages */
    Value *page;           /* the last of them */
    Serial serial, *words; /* for each PageUse: its loop, and its word for each of the rows */
} Paging;

/* NULL where the loop cannot use the module's buffer. */
Paging *plan_paging(Reversal *reversal);
/* In the forward sweep: saves the state of trip number `trip`, if that is `first` or later. */
void write_trip(Paging *paging, const ForwardLoop *forward, Value *trip, uint32_t first);
/* In a `loop` that goes backward over all trips: sets `state` to that of the trip, if the buffer has it. Then it builds
 * an IF that most trips skip. In that it builds and gives another, whose first side is done with a page. The cursor is
 * left in the second side, for a trip that the buffer does not have. */
Inst *read_trip(const Paging *paging, Inst *loop, Value *trip, Values *state);
/* Of that loop, which also has `slots` checkpoints in `bytes` of its own. */
void explain_paging(const Paging *paging, Inst *loop, uint32_t slots, size_t bytes);

#endif
