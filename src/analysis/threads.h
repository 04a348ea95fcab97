/* The numbers by which a thread knows where it is. */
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

/* `kernel` is NULL outside an entry point's own body. */
ThreadRole role_of(const Kernel *kernel, const Value *value);
/* The variable of the language that it is loaded from; else BUILT_IN_NONE. */
BuiltIn system_value_of(const Value *value);
unsigned axes_of_role(ThreadRole role, uint32_t lane);
/* Those along which a group has more than one thread. */
unsigned axes_in_group(const Kernel *kernel);
/* Follows a lane back through whatever only moves it, or turns an int into a uint or back. */
Lane lane_source(Lane lane);
/* The source of the same lane in an operand of its instruction. */
Lane operand_lane(Lane lane, size_t operand);
/* Its number, if it is a constant or the size of the group. An unsigned -1 counts as -1. */
bool number_in_lane(const Kernel *kernel, Lane lane, int64_t *number);
/* Whether it is the group's size, or the specialization constant that sets that along some axis. */
bool is_side_of_group(const Kernel *kernel, const Value *value);
/* Of the values that a coordinate with that role takes; infinite where that is not known. */
double coordinate_count(const Kernel *kernel, ThreadRole role, uint32_t axis);
/* The axes whose coordinates the kernel may look at. Threads that differ along no other do the very same. */
unsigned asked_axes(Arena *arena, const Kernel *kernel);

#endif
