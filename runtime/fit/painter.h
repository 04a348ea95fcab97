/* Runs the shader that src/front/fit writes. */
#ifndef DSHADE_FIT_PAINTER_H
#define DSHADE_FIT_PAINTER_H

#include "order.h"

enum { CHANNELS = 3 };

/* One pixel out of each square of `stride` by `stride`. A plane has a float for each, row by row from y = 0. */
typedef struct Grid {
    size_t stride, width, height, area;
} Grid;

typedef struct Painter {
    dshade_device *device;
    dshade_kernel *colours, *slopes;
    size_t width, height, number_count;
    Grid grid;
    dshade_array *frame, *stored_slopes;
    float *texels;
} Painter;

Painter open_painter(FitOrder *order, size_t width, size_t height);
Grid grid_with_stride(const Painter *painter, size_t stride);
void use_grid(Painter *painter, Grid grid);

/* A plane for each channel. What is not finite comes as 0, here and below. */
void paint(Painter *painter, const double *numbers, float *planes);
/* A plane for each number. */
void paint_slopes(Painter *painter, const double *numbers, size_t channel, float *planes);

#endif
