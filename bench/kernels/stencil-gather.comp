#version 450
// Each cell collects its own gradient, with no atomics. Its neighbours read d_y too, so it cannot leave 0 there.
layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) buffer DX { float d_x[]; };
layout(binding = 3) buffer DY { float d_y[]; };

const uint SIDE = 512u;
uint at(uint u, uint v) { return v % SIDE * SIDE + u % SIDE; }

layout(local_size_x = 32, local_size_y = 4) in;
void main()
{
    uint u = gl_GlobalInvocationID.x, v = gl_GlobalInvocationID.y, i = at(u, v);
    float around = d_y[at(u - 1u, v)] + d_y[at(u + 1u, v)] + d_y[at(u, v - 1u)] + d_y[at(u, v + 1u)];
    d_x[i] += 0.2 * around + d_y[i] * (0.3 - 0.3 * x[i] * x[i]);
}
