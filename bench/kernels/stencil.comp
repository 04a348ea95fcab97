#version 450
// One step of reaction and diffusion on a grid whose edges wrap.
// groups: 16 128
layout(binding = 0) readonly buffer X { float x[]; };
[DerivativeOf(x)] layout(binding = 1) buffer DX { float d_x[]; };
layout(binding = 2) writeonly buffer Y { float y[]; };
[DerivativeOf(y)] layout(binding = 3) buffer DY { float d_y[]; };

const uint SIDE = 512u;
uint at(uint u, uint v) { return v % SIDE * SIDE + u % SIDE; }

layout(local_size_x = 32, local_size_y = 4) in;
void main()
{
    uint u = gl_GlobalInvocationID.x, v = gl_GlobalInvocationID.y;
    float own = x[at(u, v)];
    float around = x[at(u - 1u, v)] + x[at(u + 1u, v)] + x[at(u, v - 1u)] + x[at(u, v + 1u)];
    y[v * SIDE + u] = own + 0.2 * (around - 4.0 * own) + 0.1 * own * (1.0 - own * own);
}
