#version 450
#extension GL_EXT_shader_atomic_float : require
// Atomic sums in group memory and in a buffer.
// groups: 2
// needs: VK_EXT_shader_atomic_float
layout(binding = 0) readonly buffer X { float x[]; };
[DerivativeOf(x)] layout(binding = 1) buffer DX { float d_x[]; };
layout(binding = 2) buffer Y { float y[]; };
[DerivativeOf(y)] layout(binding = 3) buffer DY { float d_y[]; };
shared float bins[4];
layout(local_size_x = 64) in;
void main()
{
    uint i = gl_GlobalInvocationID.x, lane = gl_LocalInvocationIndex;
    if (lane < 4u) bins[lane] = 0.0;
    barrier();
    atomicAdd(bins[lane % 4u], 0.0625 * x[i]);
    barrier();
    atomicAdd(y[i / 2u], x[i] * bins[i % 3u]);
}
