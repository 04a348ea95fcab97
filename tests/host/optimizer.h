// The host's side of <dshade/adam.h> and <dshade/sgd.h>.
#ifndef DSHADE_OPTIMIZER_H
#define DSHADE_OPTIMIZER_H

#include "host.h"

enum { BINDING_SETTINGS, BINDING_PARAMETERS, BINDING_GRADIENTS, BINDING_STATES, BINDING_HALVES, OPTIMIZER_BINDINGS };

typedef struct {
    uint32_t count;
    float rate, beta1, beta2, epsilon, weight_decay, gradient_scale;
    uint32_t skipped;
} OptimizerSettings;

typedef struct {
    Host *host;
    HostPipeline *kernel;
    OptimizerSettings *settings;
    float *parameters, *gradients;
    uint16_t *halves;
} Optimizer;

// Makes zeroed buffers for `count` parameters, with Adam's usual settings. Fails if `kernel` is NULL.
bool optimizer_open(Optimizer *optimizer, Host *host, HostPipeline *kernel, uint32_t count);
bool optimizer_step(const Optimizer *optimizer, float rate);

#endif
