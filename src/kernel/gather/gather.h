/* Gathers in place of atomics.
 *
 * Where many threads load one cell of a tile, their gradients for it would meet in atomics. Instead one thread takes
 * that cell, and works out what each of those others, its mates, gives to it. The few values of theirs that it needs
 * for that pass through group memory. swaps.c and windows.c each know one way to find a cell's mates. */
#ifndef DSHADE_KERNEL_GATHER_GATHER_H
#define DSHADE_KERNEL_GATHER_GATHER_H

#include "analysis/live.h"
#include "kernel/gather/rows.h"
#include "kernel/group/group.h"
#include "kernel/reduce/sums.h"

typedef struct Gatherer {
    Kernels *kernels;
    const Group *group;
    Arena *arena;
    Uniformity uniformity;
    Table shown; /* value → the array in which each thread shows it to the others */
    size_t bytes_left;
} Gatherer;

/* Some calls in one loop that add to twins, and all that it takes to work out their gradients for a mate. */
typedef struct Gather {
    Cloner cloner;
    Gatherer *gatherer;
    Inst *loop;
    ThreadRow row; /* of the mates */
    VEC(Inst *) calls;
    Liveness needed;
    Values outside; /* what they need from outside the loop, and mates differ in */
    Table sums;     /* call → the VARIABLE that sums its gradients */
    Value *counts;  /* whether the mate in hand gives anything; NULL where all do */
    Marks done;     /* instructions that the cloner is to pass over */
} Gather;

/* gather.c */
/* Whether the call adds to a twin by atomics, at integer indices, and nothing in the loop needs that sum. */
bool may_be_gathered(const Gatherer *gatherer, const Inst *loop, const Inst *call);
/* Whether it counts between known bounds, with no other way out, and all threads of the group make the same trips. */
bool is_run_by_all_alike(const Gatherer *gatherer, const Inst *loop);

/* mates.c */
Gather empty_gather(Gatherer *gatherer, Inst *loop, ThreadRow row);
bool is_own_call(const Gather *gather, const Inst *inst);
/* False if the gather cannot be made, or is not worth it. Otherwise the threads now show what their mates need, the
 * cloner works with `builder`, and that stands before the loop. */
bool open_gather(Gather *gather, Builder *builder);
/* At the cursor, each at 0. */
void declare_sums(Gather *gather);
/* From here on the cloner builds the mate's work, and adds its gradients to the sums. */
void become_mate(Gather *gather, const Mate *mate);
/* How much more group memory the kernel may take, and still run on each device that it would have run on. */
size_t spare_bytes(Gatherer *gatherer);

/* Each of these gives whether it has changed anything. */
bool swap_roles(Gatherer *gatherer, Inst *loop);     /* swaps.c */
bool invert_windows(Gatherer *gatherer, Inst *loop); /* windows.c */

#endif
