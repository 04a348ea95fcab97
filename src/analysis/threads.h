/* How values depend on the thread that computes them. */
#ifndef DSHADE_ANALYSIS_THREADS_H
#define DSHADE_ANALYSIS_THREADS_H

#include "ir/kernel.h"

/* A set of axes has a bit for each coordinate of the thread in its group, and then for each of the group's. */
enum { AXES = 3, ALONG_X = 1, IN_GROUP = (1 << AXES) - 1, OF_GROUPS = IN_GROUP << AXES };

/* One number of a scalar or a vector. */
typedef struct Lane {
    const Value *value;
    uint32_t index;
} Lane;

/* threads.c. `kernel` is NULL outside an entry point's own body. */
ThreadRole role_of(const Kernel *kernel, const Value *value);
unsigned axes_of_role(ThreadRole role, uint32_t lane);
/* Follows a lane back through whatever only moves it, or turns an int into a uint or back. */
Lane lane_source(Lane lane);
/* The axes whose coordinates the kernel may look at. Threads that differ along no other do the very same. */
unsigned asked_axes(Arena *arena, const Kernel *kernel);

/* uniformity.c */
typedef struct Uniformity {
    const Kernel *kernel;
    Map variations; /* of each value, and of what each callee adds to its arguments' */
} Uniformity;
Uniformity study_uniformity(Arena *arena, const Kernel *kernel, const Function *function);
Variation variation_of(const Uniformity *uniformity, const Value *value);
/* What an instruction with no regions adds to the variation of its operands. */
Variation own_variation(Uniformity *uniformity, const Inst *inst);
/* Whether all of a group's threads come to `inst` together, if any does. */
bool is_reached_together(const Uniformity *uniformity, const Inst *inst);

/* indices.c */
typedef struct IndexedUse {
    const Inst *inst;
    Values path;
    uint32_t bytes; /* that it spans from its offset, in a byte-address buffer; else 0 */
} IndexedUse;
typedef VEC(IndexedUse) IndexedUses;
/* The axes along which any two threads are proven to agree, if some of `uses` bring them to one place. */
unsigned axes_told_apart(const Uniformity *uniformity, IndexedUses uses);

/* guesses.c: these only choose among ways that are all right. */
bool seems_to_move_along_x(const Kernel *kernel, Values path);
/* A hash of the indices that a typical thread has, or the one `shift` further along x. */
uint64_t sample_path(const Kernel *kernel, Values path, int shift);

#endif
