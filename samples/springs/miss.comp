#version 450
// The loss: how far each mass ends from its place at the goal.
#include <dshade/losses.h>
#include "state.glsl"

layout(binding = 1) writeonly buffer Losses { float losses[]; };

layout(local_size_x = MASSES) in;
void main()
{
    uint mass = gl_GlobalInvocationID.x;
    vec2 goal = SPACING * vec2(mass % COLUMNS, mass / COLUMNS) + vec2(GOAL, 0.0);
    losses[mass] = squared_error(now[mass].place, goal);
}
