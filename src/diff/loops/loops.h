/* The backward forms of a loop. loops.c takes the first that fits; the other files build them. */
#ifndef DSHADE_DIFF_LOOPS_LOOPS_H
#define DSHADE_DIFF_LOOPS_LOOPS_H

#include "diff/backward/transpose.h"

/* AMD's compiler keeps an array of up to so many bytes in registers, whatever its indices. */
enum { LARGEST_ARRAY_IN_REGISTERS = 256 };

/* A trip as a function. */
typedef struct Step Step;

typedef struct Reversal {
    Transposer *transposer;
    Builder *builder;
    Module *module;
    Arena *scratch;  /* freed once the loop is reversed */
    Inst *loop;      /* in the Linear */
    Values state;    /* its carried values that are no tangents */
    Values tangents; /* the others, and then the tangents that it uses from outside */
    size_t carried;  /* how many of `tangents` are carried */
    Terms gradients; /* of `tangents`: before the backward form is built, those that it starts from */
    Mask *masks;     /* of what it leaves in, or adds to, each of those */
    uint8_t *empty;  /* and the lanes that it adds nothing to */
    /* One trip, backward: from (counter, state..., gradients...) to (whether to go on, state..., gradients...). */
    Region *trip;
    bool *needed;              /* for each of `state`: whether the gradients depend on it */
    const Step *backward_step; /* `trip`, where a schedule calls that; else NULL */
} Reversal;

/* (counter, state..., gradients...), with zeros for missing state. */
Values trip_arguments(const Reversal *reversal, Value *counter, Values state, Values gradients);
/* From those to what the trip yields. */
Values call_step(const Reversal *reversal, const Step *step, Values arguments);
/* One trip, backward. */
Values run_trip(const Reversal *reversal, Value *counter, Values state, Values gradients);
/* Of what run_trip gave. */
Values state_after(const Reversal *reversal, Values yields);
Values gradients_after(const Reversal *reversal, Values yields);
/* Whether a carried tangent's gradient is the same on every trip. */
bool is_sum(const Reversal *reversal, size_t tangent);
/* An InstTest for what a thread cannot run unless others run it too. */
bool may_need_other_threads(const Inst *inst, const void *unused);
/* The user has asked for that. */
bool prefers_storage(const Reversal *reversal);

/* Loops of the backward form. */
Inst *open_loop(const Reversal *reversal, Value *start, Counter counter, Value *end, const char *name);
Values carry(const Reversal *reversal, Inst *loop, Values firsts, Values named_like);
/* Gives the results. */
Values pass_to_next_trip(const Reversal *reversal, Values carried, Values nexts);
Values gradient_values(const Reversal *reversal);
void set_gradients(Reversal *reversal, Values values);
Value *counter_at(const Reversal *reversal, Value *trip);
/* A loop that goes backward over `count` trips from number `first`, or over all where that is NULL. It sets the number
 * of the trip in hand among those, and the user's counter. */
Inst *open_reversed(const Reversal *reversal, Value *first, Value *count, Value **index, Value **counter);
/* With constant bounds, a compiler may unroll a schedule of replays into a thousand times the code. */
const LoopHints *rolled_hints(void);
void explain(const Reversal *reversal, Inst *loop, size_t bytes, bool stays_rolled, const char *format, ...)
    PRINTF_LIKE(5, 6);

/* After explain: that many of the loop's bytes are in an unrolled tape. */
void count_as_registers(const Reversal *reversal, Inst *loop, size_t bytes);
/* Marks it so, unless the user has said otherwise. */
void keep_rolled(const Reversal *reversal, Inst *loop);

/* The loop of the forward sweep, opened again to be given a new body. While it is open, `builder` is inside it. */
typedef struct ForwardLoop {
    Inst *loop;
    Value *counter;
    Values state;
    Builder outside;
    Value *trips; /* a carried count; may be NULL */
} ForwardLoop;

ForwardLoop reopen_forward(Reversal *reversal);
/* A new loop at the cursor that counts and carries as the forward one does. */
ForwardLoop repeat_forward(Reversal *reversal);
/* `yields` are (whether to go on, state...). */
void close_forward(Reversal *reversal, ForwardLoop *forward, Values yields);
/* Those of the copy of the loop's body that was made last. */
Values copied_yields(const Reversal *reversal);
/* The number of the trip in hand. Where `*total` is NULL, it becomes that of all trips. */
Value *number_trips(const Reversal *reversal, ForwardLoop *forward, Value **total);
/* Their number where it is known without running the loop, or NULL. It is never below 0. */
Value *exact_trips(const Reversal *reversal);
/* Where that is a constant; else 0. */
uint32_t fixed_trips(const Reversal *reversal);

/* Whether its threads must all be on the same trip, for the sake of a descriptor's index or a texel offset. */
bool needs_lockstep(const Reversal *reversal);
/* For the forms in which each thread starts from its own last trip. */
void refuse_lost_lockstep(const Reversal *reversal);

/* NULL for a loop that is none. Its trip is transposed under the assumption that it wins. */
typedef struct Search Search;
Search *find_search(const Reversal *reversal);
void assume_win(const Reversal *reversal, const Search *search, bool is_assumed);
void reverse_search(Reversal *reversal, const Search *search);

bool fits_jacobian(const Reversal *reversal);
void reverse_with_jacobian(Reversal *reversal);

/* Any loop, in about `allowance` bytes. A whole tape, or checkpoints that are evenly spaced, may take up to `utmost`.
 */
void reverse_with_storage(Reversal *reversal, size_t allowance, size_t utmost);

#endif
