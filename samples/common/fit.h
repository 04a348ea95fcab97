// Fits a kernel's parameters to a square picture, a batch of its pixels at a time.
// Each thread works out the colour of its pixel of the batch, and writes that colour and its loss.
#ifndef DSHADE_FIT_H
#define DSHADE_FIT_H

#include "sample.h"

typedef struct {
    int side;       // a multiple of 8
    uint32_t batch; // pixels for each step, a multiple of 64 that divides the picture
    uint32_t strip; // how many neighbours in a row are drawn together; it divides 64

    Run *run;
    dshade_kernel *kernel;
    dshade_array *target, *image, *losses;
} Fit;

// Its first three are set already. The target is the run's picture, until the caller changes it.
void fit_open(Fit *fit, Run *run, dshade_kernel *kernel);
// Renders every pixel into `image`, and gives the mean loss.
double fit_render(Fit *fit);
// Adds the target or the image to the sheet.
bool fit_show(const Fit *fit, const char *label, dshade_array *picture);
// For a Descent, whose model is the fit.
dshade_array *fit_batch(void *model);

#endif
