/* Arrays that hold a loop's state, trip by trip. */
#ifndef DSHADE_DIFF_LOOPS_TAPE_H
#define DSHADE_DIFF_LOOPS_TAPE_H

#include "diff/loops/loops.h"

/* An array of `count` values like `model`, with nothing in it yet. */
Value *make_slots(const Reversal *reversal, const Value *model, uint32_t count);
Value *carry_slots(const Reversal *reversal, Inst *loop, Value *slots, const char *prefix, const Value *model);
Value *put_slot(const Reversal *reversal, Value *slots, Value *index, Value *value);
Value *get_slot(const Reversal *reversal, Value *slots, Value *index, const Value *model);

/* What the backward trip needs of each forward one. An array of which a trip changes a few cells is not saved: its
 * old cells are, and the backward loop puts them back. Nor is an integer that changes by equal steps. */
typedef struct Tape {
    const Reversal *reversal;
    Values saved;    /* values of the loop's body; an INSERT's stands for the cell that it overwrites */
    Values *changes; /* for each of the state that is undone: the results of its INSERTs, latest first; else empty */
    size_t bytes_per_trip;
    Values slots;
    Global *length;   /* where the host sets that; else NULL */
    const Step *step; /* for record_trip to call; may be NULL */
} Tape;

Tape plan_tape(const Reversal *reversal);
/* Of what a trip stores for one of `saved`. */
const Type *saved_type(const Value *saved);
bool has_undo_log(const Tape *tape);

/* Inside `loop`: copies one forward trip and saves it as number `index`. Gives (whether to go on, state...). */
Values record_trip(Tape *tape, Inst *loop, uint32_t length, Value *index, Value *counter, Values state);

/* Runs the `count` trips from number `first` backward, or all trips where that is NULL. `last` is the state after them.
 */
Inst *play_back(const Tape *tape, Value *first, Value *count, Values last, Values *gradients);

#endif
