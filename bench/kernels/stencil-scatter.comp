#version 450
#extension GL_EXT_shader_atomic_float : require
layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) buffer DX { float d_x[]; };
layout(binding = 3) buffer DY { float d_y[]; };

const uint SIDE = 512u;
uint at(uint u, uint v) { return v % SIDE * SIDE + u % SIDE; }

layout(local_size_x = 32, local_size_y = 4) in;
void main()
{
    uint u = gl_GlobalInvocationID.x, v = gl_GlobalInvocationID.y, i = at(u, v);
    float g = d_y[i];
    d_y[i] = 0.0;
    atomicAdd(d_x[i], g * (0.3 - 0.3 * x[i] * x[i]));
    atomicAdd(d_x[at(u - 1u, v)], 0.2 * g);
    atomicAdd(d_x[at(u + 1u, v)], 0.2 * g);
    atomicAdd(d_x[at(u, v - 1u)], 0.2 * g);
    atomicAdd(d_x[at(u, v + 1u)], 0.2 * g);
}
