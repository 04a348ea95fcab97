/* After differentiation, and before the accessors are inlined: fewer atomics, by way of the wave. */
#ifndef DSHADE_KERNEL_REDUCE_SUMS_H
#define DSHADE_KERNEL_REDUCE_SUMS_H

#include "analysis/uniformity.h"
#include "kernel/accessors.h"
#include "kernel/reduce/reduce.h"

enum { USUAL_LEAST_LANES = 8, FEWEST_BATCHED_TRIPS = 4 };

typedef struct Census {
    Value *lanes, *rank; /* how many lanes are active, and how many of those come before this one */
} Census;

typedef struct Summer {
    Cloner cloner;
    Kernels *kernels;
    const Kernel *kernel; /* if the function is its replacement */
    Uniformity uniformity;
    Census census;       /* where the cursor is; NULLs where none has been taken */
    struct Batch *batch; /* of the innermost loop */
    Table kept;          /* call → the VARIABLE that has its gradient for each trip */
    Table votes;         /* index → whether all lanes have the same */
} Summer;

/* sums.c */
const Accessor *accessor_behind(const Kernels *kernels, const Inst *inst);
/* Whether it adds a gradient that is not 0 to a twin that is shared so. One that may turn out to need no atomic does
 * not count, since only its own thread may make it. */
bool adds_gradient(const Kernels *kernels, const Inst *inst, Sharing sharing);
/* The operands that choose the cell that it adds to. */
Values indices_of(const Kernels *kernels, const Inst *call);
/* The operands of the same call, for another cell and gradient. */
Values operands_like(const Kernels *kernels, const Inst *call, Values indices, Value *gradient);
/* Whether `inst`, or anything in its regions, may need what `call` adds: it reads the same twin, or is a barrier, or
 * writes what is unknown. */
bool must_follow(const Kernels *kernels, const Inst *inst, const Inst *call);
/* Whether the wave may sum what `call` adds, and add that after the loop. Extends `conditions`. */
bool can_wait(Summer *summer, const Inst *call, const Inst *loop, Values *conditions);
/* The wave's sum where the lanes agree, in the first lane alone with `for_first`; else the lane's own value. */
Value *build_sum_if(Kernels *kernels, Builder *builder, Value *agree, Value *value, bool for_first);
/* With the census and the batch that hold in its regions. */
void clone_construct(Summer *summer, Inst *inst, Census census, struct Batch *batch);

/* agreement.c */
/* Whether all lanes have the same `value`, or are likely enough to for a vote. */
bool seems_shared(const Summer *summer, const Value *value);
/* Whether all lanes have the same `value` in the loop, if they agree on the integers from outside it that this adds to
 * `conditions`. */
bool agrees_in_loop(Summer *summer, Value *value, const Inst *loop, Values *conditions);
/* Whether all lanes make the same trips, if they agree on the bounds that it adds to `conditions`. */
bool runs_in_step(Summer *summer, const Inst *loop, Values *conditions);
/* Whether all lanes have the same `values`, which are not yet cloned. */
Value *build_agreement(Summer *summer, Values values);

/* alignment.c */
/* Before the function is cloned. It keeps summer->uniformity up to date. */
void align_trips(Summer *summer, Function *function);

/* proxies.c */
/* Whether a lane that does not make the call may add its gradient, with no race. */
bool may_any_lane_add(const Summer *summer, const Inst *call);

/* short_loops.c */
typedef struct ShortLoop ShortLoop;
/* NULL where the loop has nothing to keep. */
ShortLoop *open_short_loop(Summer *summer, const Inst *loop);
/* False if `inst` is none of its calls. */
bool keep_gradient(Summer *summer, const Inst *inst);
void add_what_is_kept(Summer *summer, const ShortLoop *plan);

/* batches.c, likewise */
typedef struct Batch Batch;
Batch *open_batch(Summer *summer, const Inst *loop, Values conditions);
bool hold_gradient(Summer *summer, Inst *inst);
void add_what_is_held(Summer *summer, const Batch *batch);

/* neighbours.c */
void pass_to_neighbours(Kernels *kernels, const Kernel *kernel, Function *function);

#endif
