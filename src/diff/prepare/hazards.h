/* Refuses functions whose gradient would pass through memory that no derivative follows. */
#ifndef DSHADE_DIFF_PREPARE_HAZARDS_H
#define DSHADE_DIFF_PREPARE_HAZARDS_H

#include "diff/differ.h"

/* Of a global, or else of some resource of that type. */
typedef struct MemoryUse {
    const Global *global;
    const Type *type;
    const Inst *inst;
} MemoryUse;

typedef VEC(MemoryUse) MemoryUses;

/* The reads that a function's outputs need, and the writes that its derivative cannot follow. */
typedef struct Footprint {
    MemoryUses reads, writes;
} Footprint;

/* `callees` gives the Prepared of each function that it calls. */
Footprint check_accesses(Differ *differ, const Function *function, Mode mode, const Map *callees);

typedef struct Prepared Prepared;

/* A derivative keeps its own copies of mutable globals, which the user's rules and unread functions cannot see. */
void check_shared_globals(Differ *differ, const Prepared *root, Mode mode);

#endif
