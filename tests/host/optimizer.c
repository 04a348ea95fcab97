// Buffers and dispatches for the runtime's optimizers.
#include "optimizer.h"

enum { STATE_FLOATS = 3, PARAMETERS_PER_GROUP = 128 };

bool optimizer_open(Optimizer *optimizer, Host *host, HostPipeline *kernel, uint32_t count)
{
    *optimizer = (Optimizer){host,
                             kernel,
                             host_buffer(host, BINDING_SETTINGS, sizeof(OptimizerSettings)),
                             host_buffer(host, BINDING_PARAMETERS, count * sizeof(float)),
                             host_buffer(host, BINDING_GRADIENTS, count * sizeof(float)),
                             host_buffer(host, BINDING_HALVES, (count + 1) / 2 * sizeof(uint32_t))};
    if (!kernel || !optimizer->settings || !optimizer->parameters || !optimizer->gradients || !optimizer->halves)
        return false;
    *optimizer->settings =
        (OptimizerSettings){.count = count, .beta1 = 0.9F, .beta2 = 0.99F, .epsilon = 1e-10F, .gradient_scale = 1};
    return host_buffer(host, BINDING_STATES, count * sizeof(float[STATE_FLOATS]));
}

bool optimizer_step(const Optimizer *optimizer, float rate)
{
    optimizer->settings->rate = rate;
    uint32_t groups = (optimizer->settings->count + PARAMETERS_PER_GROUP - 1) / PARAMETERS_PER_GROUP;
    return host_dispatch(optimizer->host, optimizer->kernel, groups, 1, 1);
}
