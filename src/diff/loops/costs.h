/* What one trip of a loop costs, as a shader compiler would see it. */
#ifndef DSHADE_DIFF_LOOPS_COSTS_H
#define DSHADE_DIFF_LOOPS_COSTS_H

#include "diff/loops/loops.h"

/* Compilers unroll no loop that is longer. */
enum { MOST_UNROLLED_TRIPS = 32 };

/* Once its calls are inlined and its short loops unrolled. Each counts scalars, and a slow operation counts as several.
 */
typedef struct TripCost {
    double forward, both; /* the operations of the trip, and of that with its backward step */
    double kept;          /* the values of the trip that its backward step reads */
    double held;          /* its gradients, and what it reads from outside */
    double indexed;       /* what it reads or writes of arrays, at indices that are no constants */
    bool has_loops, has_effects;
} TripCost;

TripCost measure_trip(const Reversal *reversal);

#endif
