#version 450
// Every thread reads all positions, which none changes, and overwrites its own velocity.
// groups: 1
// saved: 5
layout(local_size_x = 16) in;
struct Body { vec2 position, velocity; };
layout(binding = 0) readonly buffer X { float x[]; };
[DerivativeOf(x)] layout(binding = 1) buffer DX { float d_x[]; };
layout(binding = 2) buffer Y { vec4 wind; Body bodies[]; } y;
[DerivativeOf(y)] layout(binding = 3) buffer DY { vec4 wind; Body bodies[]; } d_y;
[Saved(y)] layout(binding = 5) readonly buffer OY { vec4 wind; Body bodies[]; } old_y;
void main()
{
    uint i = gl_GlobalInvocationID.x;
    vec2 pull = y.wind.xy * y.wind.z;
    for (uint k = 0u; k < 16u; k++)
        pull += 0.1 * sin(y.bodies[k].position - y.bodies[i].position) * x[k];
    y.bodies[i].velocity *= pull;
    if (y.bodies[i].velocity.x > -9.0)
        y.bodies[i].velocity.y *= y.bodies[i].velocity.x;
}
