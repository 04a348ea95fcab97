// What every sample shares: its command line, its shaders, the training loop and the report.
#ifndef DSHADE_SAMPLE_H
#define DSHADE_SAMPLE_H

#include <dshade-run.h>
#include <stdint.h>

#include "sheet.h"

enum { MOST_HANDLES = 32 };

typedef struct {
    dshade_device *device;
    dshade_array *arrays[MOST_HANDLES]; // these are released at the end
    dshade_kernel *kernels[MOST_HANDLES];
    size_t array_count, kernel_count;
    Picture given; // the user's picture, or the landscape
    Sheet sheet;
    uint32_t random;
    double first_loss, last_loss;
} Run;

typedef struct {
    const char *summary;
    bool takes_picture;
    int steps;
    // Fills the sheet and sets both losses. If it fails, it has said why.
    bool (*train)(Run *run);
} Sample;

// Returns the exit status.
int sample_main(const Sample *sample, int argc, char **argv);

// Ends the program with the library's message if a call has failed.
void must(dshade_run_status status);
// Of a file under samples/. Only what `wrt` names gets a gradient, or else what the file gives a twin.
// Its samplers are bilinear, and repeat.
dshade_kernel *load_kernel(Run *run, const char *path, const char *wrt);
// Zeros, if `numbers` is NULL.
dshade_array *make_array(Run *run, dshade_type type, size_t count, const void *numbers);
// Floats that are 0, in the shape that a texture or a target needs.
dshade_array *make_grid(Run *run, size_t rank, const size_t *shape);
void read_floats(dshade_array *array, void *floats);
double mean(dshade_array *array);
// Seeded, so that every run is the same.
float random_between(Run *run, float low, float high);

typedef struct {
    dshade_array *parameters;
    dshade_array *halves; // if the shader reads these in their place, Adam keeps them up to date; else NULL
    float rate, beta2;
    // Dispatches the forward passes, and gives an array of losses.
    dshade_array *(*find_losses)(void *model);
    void *model;
} Descent;

// Takes all steps of Adam, at a rate that falls to nearly 0, and adds their mean losses to the sheet.
bool descend(Run *run, const char *label, Descent descent);

#endif
