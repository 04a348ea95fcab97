/* What dshade asks of dshade-vulkan. src/driver/device_check.h describes the form in which it comes. */
#ifndef DSHADE_CHECK_ORDER_H
#define DSHADE_CHECK_ORDER_H

#include "base.h"

/* One --at or --range. */
typedef struct Placement {
    const char *name; /* empty for every float */
    bool is_range, is_used;
    VEC(double) numbers;
} Placement;

typedef struct Order {
    const char *entry, *path, *source;
    size_t points, seconds;
    uint64_t seed;
    VEC(const char *) flags;
    VEC(const char *) fatal; /* the attempts that earlier runs did not survive */
    VEC(Placement) placements;
} Order;

/* This program ends at its first failure, and frees only what it would otherwise pile up. */
_Noreturn void give_up(const char *format, ...) __attribute__((format(printf, 1, 2)));
#define MUST(condition) ((condition) ? (void)0 : give_up("%s", dshade_last_message()))
void *must_allocate(size_t count, size_t size);

/* From standard input. */
Order read_order(void);

/* Tells dshade what is about to be tried, and ends the process if that takes longer. Gives false, and does neither, if
 * it ended an earlier run. */
bool attempt(const Order *order, size_t seconds, const char *format, ...) __attribute__((format(printf, 3, 4)));

#endif
