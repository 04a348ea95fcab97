/* What the user sees while dshade-fit runs. */
#include <math.h>
#include <stdio.h>
#include <unistd.h>

#include "search.h"

void show_start(const Painter *painter)
{
    fprintf(stderr, "fitting to %zu by %zu pixels on %s\n", painter->width, painter->height,
            dshade_device_name(painter->device));
}

/* On a terminal each line takes the place of the last. A log gets one for each stage. */
void show_progress(const Search *search, int blur, bool ends_stage)
{
    bool is_terminal = isatty(STDERR_FILENO);
    if (is_terminal || ends_stage)
        fprintf(stderr, "round %-2zu step %-4zu blur %-4zu error %-9.3g best %-9.3g%c", search->round + 1,
                search->losses.count - 1, search->judge.painter.grid.stride << blur, sqrt((double)LAST(search->losses)),
                sqrt(search->best_loss), is_terminal ? '\r' : '\n');
}

void show_result(const Search *search)
{
    fprintf(stderr, "%s%s at step %zu: the error went from %.3g to %.3g\n", isatty(STDERR_FILENO) ? "\n" : "",
            is_interrupted() ? "interrupted" : "finished", search->losses.count - 1, sqrt(search->start_loss),
            sqrt(search->best_loss));
}
