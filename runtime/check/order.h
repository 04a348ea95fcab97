/* What dshade asks of dshade-vulkan. src/driver/device_check.h describes the form in which it comes. */
#ifndef DSHADE_CHECK_ORDER_H
#define DSHADE_CHECK_ORDER_H

#include "helper.h"

typedef struct Order {
    const char *entry, *path, *source;
    size_t points, seconds;
    uint64_t seed;
    VEC(const char *) flags;
    VEC(const char *) fatal; /* the attempts that earlier runs did not survive */
    Placements placements;
} Order;

/* From standard input. */
Order read_order(void);

/* Tells dshade what is about to be tried, and ends the process if that takes longer. Gives false, and does neither, if
 * it ended an earlier run. */
bool attempt(const Order *order, size_t seconds, const char *format, ...) PRINTF_LIKE(3, 4);

#endif
