// What every sample shares: its command line, its shaders, the training loop and the report.
#ifndef DSHADE_SAMPLE_H
#define DSHADE_SAMPLE_H

#include "optimizer.h"
#include "sheet.h"

// A forward pass writes a loss for each thread. The backward pass takes their gradients from the twin.
enum { BINDING_LOSSES = OPTIMIZER_BINDINGS, BINDING_LOSS_GRADIENTS, SAMPLE_BINDINGS };

typedef struct {
    const char *program; // as it was called; its shaders lie beside it
    Host *host;
    Picture given; // the user's picture, or the landscape
    Sheet sheet;
    Optimizer optimizer;
    uint32_t random;
    double first_loss, last_loss;
} Run;

typedef struct {
    const char *summary;
    bool takes_picture;
    int steps;
    // Fills the sheet and sets both losses. Like all calls here, it says why on stderr if it fails.
    bool (*train)(Run *run);
} Sample;

// Returns the exit status.
int sample_main(const Sample *sample, int argc, char **argv);

typedef struct {
    HostPipeline *forward, *backward;
} Passes;

// Loads NAME.forward.spv and NAME.backward.spv.
bool load_passes(const Run *run, const char *name, Passes *passes);
// Starts the run's optimizer afresh, with zeroed parameters. Its `halves` follow them from the first step on.
bool start_adam(Run *run, uint32_t count);
// Seeded, so that every run is the same.
float random_between(Run *run, float low, float high);
double mean(const float *numbers, uint32_t count);

// Adds the gradient of a loss to the optimizer's gradients, and gives that loss.
typedef bool FindGradient(void *model, double *loss);
// Takes all steps, at a rate that falls from `rate` to nearly 0, and adds their losses to the sheet.
bool descend(Run *run, const char *label, float rate, FindGradient *find_gradient, void *model);

#endif
