// Fits a kernel's parameters to a square picture, a batch of its pixels at a time.
// Each thread works out the colour of its pixel of the batch, and writes that colour and its loss.
#ifndef DSHADE_FIT_H
#define DSHADE_FIT_H

#include "sample.h"

enum { BINDING_BATCH = SAMPLE_BINDINGS, BINDING_TARGET, BINDING_IMAGE };

typedef struct {
    int side;       // a multiple of 8
    uint32_t batch; // pixels for each step, a multiple of 64 that divides the picture
    uint32_t strip; // how many neighbours in a row are drawn together; it divides 64
    float rate;
} FitSettings;

typedef struct {
    Run *run;
    FitSettings settings;
    Passes passes;
    Picture target, image; // their pixels are the device's
    uint32_t *batch;
    float *losses, *loss_gradients;
} Fit;

// Loads the passes of that name. The target is the run's picture, until the caller changes it.
bool fit_open(Fit *fit, Run *run, const char *name, FitSettings settings);
// Renders every pixel into `image`, and gives the mean loss. Unless `label` is NULL, the image joins the sheet.
bool fit_render(Fit *fit, const char *label, double *loss);
bool fit_descend(Fit *fit, const char *label);

#endif
