/* What replay.c and trips.c share. */
#ifndef DSHADE_KERNEL_INPLACE_REPLAY_H
#define DSHADE_KERNEL_INPLACE_REPLAY_H

#include "kernel/inplace/inplace.h"

/* Builds a draft of the helper, which uses the entry point's values as they are. */
typedef struct Replayer {
    Cloner cloner;
    UseStudy *study;
    const CellUse *load;
    const Bearing *bearings;
    const Table *recalled;
    Algebra algebra; /* with the facts that hold at the load */
    Function *draft;
    Value *cell;   /* a VARIABLE */
    Table uses;    /* instruction → its CellUse */
    Marks holders; /* each store that bears on the load, and each IF and LOOP around one */
    Table guesses; /* a lost load → the CellGuess that it stands for */
    CallSearch changes;
    bool is_recording;        /* stores reach the cell */
    const Region *covered_in; /* where the last store stands that surely replaces all of the cell; else NULL */
    Serial last_store;        /* to the cell */
    bool has_read_cell;
    int copies_left;
} Replayer;

/* replay.c */
/* Stands for a value that cannot be computed again. The helper is of use only if it turns out to need none. */
Value *build_lost(Replayer *replayer, const Type *type);

/* trips.c */
/* Lets the cell take the stores of all trips; or, if the load is in that loop, of the trips before its own. */
void replay_trips(Replayer *replayer, const Inst *loop, bool is_around_load);

#endif
