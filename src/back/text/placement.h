/* The shape that each value of a function is to have in the text, which arrange.c then gives it.
 *
 * The user's variables are statements. Any other value is spelt out wherever it is used, since shader compilers merge
 * what is repeated, unless that would be long to read or costly to run. */
#ifndef DSHADE_BACK_TEXT_PLACEMENT_H
#define DSHADE_BACK_TEXT_PLACEMENT_H

#include "back/text/emitter.h"

typedef enum Standing {
    STANDING_SPELT,    /* at each use */
    STANDING_DEFERRED, /* once, just before its first use */
    STANDING_PLACED,   /* once, where it stands */
} Standing;

typedef struct ValuePlacement {
    Standing standing;
    uint32_t uses, width;
    uint32_t last_use;   /* the position of the last instruction that is placed and spells it */
    uint8_t deferrals;   /* in the longest chain of them that it ends */
    uint8_t deepest_use; /* in loops */
    bool is_costly;
    const Value *successor; /* the next value of its variable, where that is in the same region */
    const Value *outer;     /* the last one, where that is from a region around its own */
    uint32_t changed_at;    /* the position of the first assignment to its variable after it; else 0 */
} ValuePlacement;

typedef struct Placements {
    const Emitter *emitter;
    const Function *function;
    Arena *arena;
    Table values;
    Table starts, ends; /* the positions of instructions */
    Marks choices;      /* each IF that becomes `?:`, `&&` or `||` */
} Placements;

/* It may change names, and the order of the assignments of one statement. */
Placements find_placements(const Emitter *emitter, Arena *arena, Function *function);
ValuePlacement *placement_of(Placements *placements, const Value *value);
bool is_placed(Placements *placements, const Inst *inst);
#define position_of(placements, inst) ((uint32_t)table_number(&(placements)->starts, (inst)->serial))
#define end_position(placements, inst) ((uint32_t)table_number(&(placements)->ends, (inst)->serial))

/* Whether `later` is a new value of the variable that `earlier` is in. */
bool is_same_variable(const Placements *placements, const Value *earlier, const Value *later);
/* The value of a variable that a SWIZZLE or an EXTRACT of it can read at that position: the latest in which that part
 * is still the same. */
const Value *latest_whole(Placements *placements, const Inst *read, uint32_t position);

#endif
