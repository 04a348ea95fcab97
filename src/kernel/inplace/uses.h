/* The loads and stores of memory that a kernel writes, and which of them may come to one cell. */
#ifndef DSHADE_KERNEL_INPLACE_USES_H
#define DSHADE_KERNEL_INPLACE_USES_H

#include "kernel/inplace/polynomials.h"
#include "kernel/state.h"

typedef struct CellUse {
    Inst *inst;
    Global *global;
    Values path; /* with a texel's position, or a word's offset, as its last step */
    bool writes, is_atomic;
    bool is_opaque;      /* its path does not tell all that it touches */
    size_t order, phase; /* how many uses, and how many barriers and fences, stand before it */
} CellUse;

typedef VEC(CellUse) CellUses;

typedef struct UseStudy {
    Kernels *kernels;
    Arena *arena;
    Uniformity uniformity;
    CellUses uses;
    Marks synchronized; /* each IF and LOOP that has a barrier or a fence in it */
    int proofs_left;    /* after which any two uses count as meeting, so that a huge kernel takes no time */
} UseStudy;

/* Of group memory, or else of resources. */
UseStudy study_uses(Kernels *kernels, Arena *arena, const Kernel *kernel, bool of_group_memory);

/* The instruction of `region` that is `inst` or holds it; NULL if there is none. */
const Inst *holder_in(const Region *region, const Inst *inst);
/* The innermost region that holds both. */
const Region *common_region(const Inst *a, const Inst *b);
/* The innermost; NULL for none. */
const Inst *loop_around(const Region *region);
/* Whether one is in each side of an IF. */
bool are_in_other_sides(const Inst *a, const Inst *b);

/* Whether `there`, as `view` sees it, may be at the cell that `here` is at. The algebra has the facts of `here`. */
bool may_be_at(Algebra *algebra, const CellUse *here, const CellUse *there, Viewpoint view);
/* The same, where `view` has no trip. With `direction` -1 or 1, `there` is on an earlier or a later trip of its loop.
 */
bool may_meet(UseStudy *study, const CellUse *here, const CellUse *there, Viewpoint view, int direction);
/* Whether the same thread may make `there` at the cell of `here`: before it for `direction` -1, and after it for 1. */
bool may_meet_in_thread(UseStudy *study, const CellUse *here, const CellUse *there, int direction);
/* Likewise for another thread of the group, with a barrier between the two. */
bool may_meet_across_barrier(UseStudy *study, const CellUse *here, const CellUse *there, int direction);
/* The axes along which two threads must be equal to meet by those uses. */
unsigned axes_shared_to_meet(const UseStudy *study, const CellUse *a, const CellUse *b);
/* Whether another thread of the group may make `there` at the cell of `here`, on any trip of `loop`, which may be NULL.
 */
bool may_meet_group_mate(UseStudy *study, const CellUse *here, const CellUse *there, const Inst *loop);

typedef VEC(const CellUse *) UseList;

/* The uses of one array of group memory from one barrier to the next. A construct with a barrier in it ends a phase
 * too, and so does the end of each of its regions. */
typedef struct Phase {
    UseStudy *study;
    const Region *region;
    UseList uses;
} Phase;

typedef VEC(Phase *) Phases;

Phases list_phases(UseStudy *study);
/* The outermost loop of the phase that is around `region`; NULL for none. */
const Inst *outermost_loop(const Phase *phase, const Region *region);

/* How a store bears on a load that may follow it. */
typedef enum Bearing { BEARS_NOT, BEARS_IN_THREAD, BEARS_ACROSS_THREADS } Bearing;
Bearing bearing_of(UseStudy *study, const CellUse *store, const CellUse *load);

#endif
