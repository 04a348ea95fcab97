/* Looks for the numbers with the least loss. docs/fit.md describes the method. */
#ifndef DSHADE_FIT_SEARCH_H
#define DSHADE_FIT_SEARCH_H

#include "loss.h"

typedef struct Search {
    const FitOrder *order;
    Judge judge;
    size_t count;
    double *start, *best;
    double start_loss, best_loss; /* sharp, on the grid in hand */
    double *sizes;                /* of each number: the largest in its name, or 1 */
    bool *has_slope;              /* whether any pixel has ever moved with it */
    VEC(float) losses;            /* at the start, and after each step */
    size_t round;
    uint64_t random;
} Search;

/* Its judge must have a painter and a target. Each new best is told to dshade at once, so it outlasts any crash. */
void run_search(Search *search);

/* terminal.c */
void show_start(const Painter *painter);
void show_progress(const Search *search, int blur, bool ends_stage);
void show_result(const Search *search);

#endif
