/* Rows of threads in a group whose size is known, and what the threads of one row have in common. */
#ifndef DSHADE_KERNEL_GATHER_ROWS_H
#define DSHADE_KERNEL_GATHER_ROWS_H

#include "analysis/uniformity.h"
#include "kernel/state.h"

/* The threads that differ only in their place, which is `coordinate / stride % count` along one axis. */
typedef struct ThreadRow {
    uint32_t axis, stride, count;
} ThreadRow;

/* Stands for all threads of the group, whichever axes they differ along. */
#define WHOLE_GROUP ((ThreadRow){.axis = AXES})

/* Whether the threads of one row may differ in it. */
bool differs_in_row(const Uniformity *uniformity, ThreadRow row, const Value *value);
/* The longest, of at most `most` threads, that differs in none of `values`. Its count is 0 if there is none. */
ThreadRow longest_row(const Uniformity *uniformity, Values values, double most);
/* Whether a few operations on integers give it from the thread's coordinates, and from what its row has in common. */
bool follows_from_coordinates(const Uniformity *uniformity, ThreadRow row, const Value *value);

/* Another thread of the row, for which a cloner builds code. */
typedef struct Mate {
    Cloner *cloner;
    const Uniformity *uniformity;
    ThreadRow row;
    /* For each axis that the row lies along, as uints: the part of the coordinate that the two may differ in. */
    Value *own[AXES], *other[AXES];
} Mate;

/* `before` is the instruction of the kernel that the code will stand before. */
Value *build_place_in_row(Builder *builder, const Kernel *kernel, ThreadRow row, const Inst *before);
/* The other thread's number in the group. */
Value *build_mate_number(const Mate *mate);
/* Binds a value that follows from the coordinates to what the other thread has for it. */
void bind_for_mate(const Mate *mate, Value *value);

#endif
