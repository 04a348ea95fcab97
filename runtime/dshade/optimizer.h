// What adam.h and sgd.h share: their buffers and their kernel. Each defines `advance` for it.
// Dispatch one thread for each two parameters, in groups of 64.
#ifndef DSHADE_OPTIMIZER_H
#define DSHADE_OPTIMIZER_H
#include "halves.h"

struct OptimizerSettings {
    uint count;
    float rate;
    float beta1; // Adam's decay of the mean, or SGD's momentum
    float beta2;
    float epsilon;
    float weight_decay;
    float gradient_scale; // undoes a factor on the loss, which keeps half gradients from underflowing
    uint skipped;         // counts the parameters that a step left alone
};

// Zero at first. Each parameter counts its own steps, so one that skips some keeps the right bias correction.
struct OptimizerState {
    float mean;
    float mean_square;
    float steps;
};

DSHADE_BUFFER(0, OptimizerSettings, settings);
DSHADE_BUFFER(1, float, parameters);
DSHADE_BUFFER(2, float, gradients);
DSHADE_BUFFER(3, OptimizerState, states);
#ifdef OPTIMIZER_HALF
DSHADE_BUFFER(4, uint, half_parameters);
#endif

// Updates the state, and returns what to subtract from the parameter at a rate of 1.
float advance(inout OptimizerState state, float gradient, OptimizerSettings given);

// By the bits, because a compiler may assume that isnan is false.
bool is_finite(float x)
{
    return (DSHADE_BITS_OF(x) & 0x7f800000u) != 0x7f800000u;
}

// All but `skipped`, which other threads may be adding to.
OptimizerSettings read_settings()
{
    OptimizerSettings given = {settings[0].count, settings[0].rate, settings[0].beta1, settings[0].beta2,
                               settings[0].epsilon, settings[0].weight_decay, settings[0].gradient_scale, 0u};
    return given;
}

// Returns the parameter as the step leaves it, and clears its gradient for the next.
float step_parameter(uint i)
{
    OptimizerSettings given = read_settings();
    if (i >= given.count) return 0.0;
    OptimizerState state = states[i];
    // The gradient is tested as it lies in memory: a device need not carry a NaN through a product.
    float gradient = gradients[i], old = parameters[i];
    float change = advance(state, gradient * given.gradient_scale, given);
    float next = old - given.rate * (change + given.weight_decay * old);
    gradients[i] = 0.0;
    if (!is_finite(gradient) || !is_finite(state.mean) || !is_finite(state.mean_square) || !is_finite(next)) {
        DSHADE_ATOMIC_ADD(settings[0].skipped, 1u);
        return old;
    }
    states[i] = state;
    parameters[i] = next;
    return next;
}

uint finite_half_bits(float x)
{
    return dshade_half_bits(clamp(x, -65504.0, 65504.0));
}

DSHADE_KERNEL(64)
{
    uint pair = DSHADE_THREAD;
    if (2u * pair >= settings[0].count) return;
    float low = step_parameter(2u * pair), high = step_parameter(2u * pair + 1u);
#ifdef OPTIMIZER_HALF
    half_parameters[pair] = finite_half_bits(low) | (finite_half_bits(high) << 16u);
#endif
}

#endif
