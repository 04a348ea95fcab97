/* What dshade asks of dshade-fit. src/driver/fitting.h describes the form in which it comes. */
#ifndef DSHADE_FIT_ORDER_H
#define DSHADE_FIT_ORDER_H

#include "helper.h"

typedef struct Number {
    size_t name;
    double start;
} Number;

typedef struct FitOrder {
    const char *source, *target, *plot;
    bool has_y_up;
    size_t steps; /* 0 for no limit */
    uint64_t seed;
    VEC(const char *) flags;
    VEC(Number) numbers;
    Placements uniforms;
} FitOrder;

#endif
