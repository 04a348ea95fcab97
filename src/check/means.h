/* Holds the derivative of a function with [Edges] against that of its true mean over a pixel. */
#ifndef DSHADE_CHECK_MEANS_H
#define DSHADE_CHECK_MEANS_H

#include "check/subject.h"

typedef enum MeanOutcome {
    MEAN_AGREED,
    MEAN_IS_FLAT,  /* both slopes are 0, or too near it to tell */
    MEAN_TOO_FINE, /* the picture has detail there that a pixel does not resolve */
    MEAN_FAULT,
    MEAN_OUTCOMES
} MeanOutcome;

typedef struct Averager Averager;

Averager *averager_create(Subject *subject, const Edges *edges);

/* Moves the pixel of `inputs` beside an edge, if there is one in the direction that `seed` chooses. */
bool move_to_edge(Averager *averager, Number *inputs, uint64_t seed);

/* The slopes along input `cell`, over a row of pixels that crosses the edge that was found last. */
MeanOutcome compare_means(Averager *averager, size_t cell, const char **fault);

#endif
