// A whole kernel: one step of Adam, with decoupled weight decay. See optimizer.h for its buffers.
#include "optimizer.h"

// 1 - beta^steps. pow(0, y) is undefined on some devices.
float warmed_up(float beta, float steps)
{
    return beta > 0.0 ? 1.0 - pow(beta, steps) : 1.0;
}

float advance(inout OptimizerState state, float gradient, OptimizerSettings given)
{
    state.steps += 1.0;
    state.mean = given.beta1 * state.mean + (1.0 - given.beta1) * gradient;
    state.mean_square = given.beta2 * state.mean_square + (1.0 - given.beta2) * gradient * gradient;
    float spread = sqrt(state.mean_square / warmed_up(given.beta2, state.steps));
    return state.mean / warmed_up(given.beta1, state.steps) / (spread + given.epsilon);
}
