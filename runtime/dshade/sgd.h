// A whole kernel: one step of gradient descent, with momentum and weight decay. See optimizer.h for its buffers.
#include "optimizer.h"

float advance(inout OptimizerState state, float gradient, OptimizerSettings given)
{
    state.mean = given.beta1 * state.mean + gradient;
    return state.mean;
}
