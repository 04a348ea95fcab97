/* The rungs that keep the whole state at a few trips, and run the trips between them again. */
#ifndef DSHADE_DIFF_LOOPS_CHECKPOINTS_H
#define DSHADE_DIFF_LOOPS_CHECKPOINTS_H

#include "diff/loops/paging.h"
#include "diff/loops/tape.h"

/* The state that the needed state depends on. */
typedef struct Checkpoints {
    Reversal *reversal;
    bool *kept; /* for each of the state */
    size_t bytes;
    const Step *step;    /* NULL where trips stay in line */
    bool step_gives_all; /* and not only what is kept */
} Checkpoints;

Checkpoints plan_checkpoints(Reversal *reversal);
/* Gives it its step, and the Reversal its backward step, where it can. */
void outline_steps(Checkpoints *checkpoints);
/* One trip, forward. Gives (whether to go on, state...); a replay only has the state that is kept. */
Values take_step_forward(const Checkpoints *checkpoints, Value *counter, Values state, bool is_replay);
/* `state`, with NULL for what is not kept. */
Values kept_state(const Checkpoints *checkpoints, Values state);

/* Each of these works on one array for each of the state, or NULL. */
Values make_checkpoints(const Checkpoints *checkpoints, uint32_t count);
Values carry_checkpoints(const Checkpoints *checkpoints, Inst *loop, Values slots);
Values put_checkpoint(const Checkpoints *checkpoints, Values slots, Value *index, Values state);
/* Results of an IF whose other side leaves them as they are. */
Values merge_checkpoints(const Checkpoints *checkpoints, Inst *branch, Values changed, Values old);
Values get_checkpoint(const Checkpoints *checkpoints, Values slots, Value *index);

/* The trips from one checkpoint to the next. They go backward in groups, and each group starts with a replay from the
 * checkpoint. A group is unrolled, so its tape stays in registers. */
typedef struct Stretch {
    uint32_t length; /* 0 stands for no stretch at all */
    uint32_t group;  /* divides the length; 0 where the whole stretch goes onto a tape in memory instead */
} Stretch;

/* Runs those of all `trips` backward that are in the stretch from number `first`, which starts at `state`. */
void reverse_stretch(const Checkpoints *checkpoints, Tape *tape, Stretch stretch, Value *first, Value *trips,
                     Values state, Values *gradients);

typedef struct Schedule {
    const Checkpoints *checkpoints;
    Tape *tape;
    Stretch stretch;
    uint32_t slots;
    uint32_t filled; /* by a forward sweep that cannot know where it ends */
    bool is_bounded;
    Paging *paging; /* for the trips after those; may be NULL */
} Schedule;

/* For any number of trips. */
void reverse_with_binomial_checkpoints(const Schedule *schedule);

#endif
