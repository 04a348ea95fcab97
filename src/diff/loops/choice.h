/* Chooses among the rungs that store, by what each would cost on a GPU: in operations, in registers and in code.
 *
 * A compiler that unrolls a run of trips and their backward steps merges what both compute. That saves the work, and
 * the tape needs no memory. But each value that a backward step reads then stays in a register until its turn. */
#ifndef DSHADE_DIFF_LOOPS_CHOICE_H
#define DSHADE_DIFF_LOOPS_CHOICE_H

#include "diff/loops/checkpoints.h"
#include "diff/loops/costs.h"

typedef struct Chooser {
    const Checkpoints *checkpoints;
    const Tape *tape;
    const TripCost *cost;
    size_t allowance, utmost; /* see reverse_with_storage */
} Chooser;

/* Whether the compiler may be left to unroll that many trips, in both sweeps. */
bool may_unroll(const Reversal *reversal, const TripCost *trip, double trips);
/* Whether it unrolls the user's own loop, as far as sizes tell. */
bool is_short(const TripCost *trip, double trips);

/* The best of those that fit, for at most that many trips. */
Stretch best_stretch(const Chooser *chooser, double most);
/* Over that stretch, where a tape for all trips fits too. */
bool prefers_whole_tape(const Chooser *chooser, double most, Stretch stretch);
Schedule plan_schedule(const Chooser *chooser, Tape *tape, double most);
/* Over that stretch, which may be none, and over checkpoints alone: see paging.h. */
bool prefers_pages(const Chooser *chooser, double most, Stretch stretch);
Schedule plan_paged_schedule(const Chooser *chooser, Tape *tape, Paging *paging);

/* Of the tape that it needs, and the part of those that is in registers. */
size_t stretch_bytes(const Tape *tape, Stretch stretch);
size_t stretch_register_bytes(const Tape *tape, Stretch stretch);
/* How often it runs each trip again, on average, besides what the backward step does. */
double stretch_replays(Stretch stretch);

#endif
