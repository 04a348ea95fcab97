#version 450
#extension GL_EXT_shader_atomic_float : require
#extension GL_KHR_shader_subgroup_shuffle_relative : require
// Neighbours in a row hand their shares over within the wave.
layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) buffer DX { float d_x[]; };
layout(binding = 3) buffer DY { float d_y[]; };

const uint SIDE = 512u;
uint at(uint u, uint v) { return v % SIDE * SIDE + u % SIDE; }

layout(local_size_x = 32, local_size_y = 4) in;
void main()
{
    uint u = gl_GlobalInvocationID.x, v = gl_GlobalInvocationID.y, i = at(u, v), run = min(gl_SubgroupSize, 32u);
    float g = d_y[i], share = 0.2 * g, sum = g * (0.3 - 0.3 * x[i] * x[i]);
    d_y[i] = 0.0;
    float left = subgroupShuffleUp(share, 1u), right = subgroupShuffleDown(share, 1u);
    bool is_first = u % run == 0u, is_last = u % run == run - 1u;
    if (is_first || is_last) atomicAdd(d_x[at(is_first ? u - 1u : u + 1u, v)], share);
    atomicAdd(d_x[i], sum + (is_first ? 0.0 : left) + (is_last ? 0.0 : right));
    atomicAdd(d_x[at(u, v - 1u)], share);
    atomicAdd(d_x[at(u, v + 1u)], share);
}
