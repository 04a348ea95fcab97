// A whole kernel: one step of Adam, with decoupled weight decay. See optimizer.h for its buffers.
#include "optimizer.h"

// 1 - beta^steps, by squaring. For a beta near 1, the error that a device's pow may have is larger than the result.
float warmed_up(float beta, float steps)
{
    float whole = 0.0, part = 1.0 - beta;
    for (uint left = uint(steps); left != 0u; left >>= 1u) {
        if ((left & 1u) != 0u) whole += part * (1.0 - whole);
        part *= 2.0 - part;
    }
    return whole;
}

float advance(inout OptimizerState state, float gradient, OptimizerSettings given)
{
    state.steps += 1.0;
    state.mean = given.beta1 * state.mean + (1.0 - given.beta1) * gradient;
    state.mean_square = given.beta2 * state.mean_square + (1.0 - given.beta2) * gradient * gradient;
    float spread = sqrt(state.mean_square / warmed_up(given.beta2, state.steps));
    return state.mean / warmed_up(given.beta1, state.steps) / (spread + given.epsilon);
}
