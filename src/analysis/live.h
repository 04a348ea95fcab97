/* Which values and instructions are needed, and the removal of the rest. */
#ifndef DSHADE_ANALYSIS_LIVE_H
#define DSHADE_ANALYSIS_LIVE_H

#include "ir/ir.h"

/* What lies outside `top`, and its parameters, are marked but not followed. */
typedef struct Liveness {
    const Region *top;
    Marks marks;
    Values pending;
    bool stops_at_detach;
    bool ignores_control; /* an instruction does not need the IF or LOOP around it */
} Liveness;

Liveness liveness_in(Arena *arena, const Region *top);
void mark_live(Liveness *liveness, Values values);
void mark_inst(Liveness *liveness, const Inst *inst);
/* Marks each instruction that has one of those effects. */
void mark_effects(Liveness *liveness, unsigned effects);
/* Of a value or an instruction. */
#define is_live(liveness, thing) is_marked(&(liveness)->marks, (thing)->serial)

/* Keeps what the yields and those effects need. Gives the number of instructions left. */
size_t remove_dead(const Module *module, Region *region, unsigned effects);

#endif
