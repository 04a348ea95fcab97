/* How far a picture is from the target, as sharp as it is or blurred, and the quadratic that its slopes predict. */
#ifndef DSHADE_FIT_LOSS_H
#define DSHADE_FIT_LOSS_H

#include "painter.h"
#include "picture.h"

typedef struct Judge {
    Painter painter;
    Picture target;
    bool has_y_up;
    int most_blur; /* Each level of blur halves the picture. This one leaves a few samples each way. */
    float *wanted; /* the target's planes */
    float *misses; /* the planes of the picture last measured, less those */
    float *slopes; /* a plane for each number */
    float *blurred, *scratch;
} Judge;

/* Mean squares of the misses. */
typedef struct Loss {
    double blurred, sharp;
} Loss;

/* Near these numbers, the blurred loss changes by 2 gradient·step + step·curvature·step. */
typedef struct Model {
    double *gradient, *curvature;
} Model;

void judge_on_grid(Judge *judge, Grid grid);
Loss measure(Judge *judge, const double *numbers, int blur);
/* Gives the loss at those numbers too. */
Loss linearize(Judge *judge, const double *numbers, int blur, Model *model);
/* Whether all but a thousandth of the samples are within a step of an 8-bit picture. */
bool draws_target(Judge *judge, const double *numbers);
/* What the shader draws on the grid in hand, the right way up. */
Picture picture_at(Judge *judge, const double *numbers);

#endif
