#version 450
// The loss: how far each mass ends from its place at the goal.
#include <dshade/losses.h>
#include "state.glsl"

layout(binding = 5) buffer Losses { float losses[]; };
[DerivativeOf(losses)] layout(binding = 6) buffer LossGradients { float d_losses[]; };

layout(local_size_x = MASSES) in;
void main()
{
    uint mass = gl_GlobalInvocationID.x;
    vec2 goal = detach(history[mass].place) + vec2(GOAL, 0.0);
    losses[mass] = squared_error(history[TICKS * MASSES + mass].place, goal);
}
