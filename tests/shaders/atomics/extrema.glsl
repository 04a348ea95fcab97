#version 450
// Some cells keep their old value, and so their own gradient. A constant wins others, which then have none.
// groups: 2
// without: --fwd
// needs: VK_EXT_shader_atomic_float2
#extension GL_EXT_shader_atomic_float : require
#extension GL_EXT_shader_atomic_float2 : require
layout(local_size_x = 16) in;
layout(binding = 0) readonly buffer X { float x[]; };
[DerivativeOf(x)] layout(binding = 1) buffer DX { float d_x[]; };
layout(binding = 2) buffer Y { float y[]; };
[DerivativeOf(y)] layout(binding = 3) buffer DY { float d_y[]; };
void main()
{
    uint i = gl_GlobalInvocationID.x;
    for (uint k = 0u; k < 2u; k++) {
        atomicMax(y[2u * (i / 2u)], sin(x[2u * i + k]));
        atomicMin(y[2u * (i / 2u) + 1u], x[2u * i + k] * 1.5 + x[i + 64u] * 0.3);
    }
    atomicMax(y[64u + i], 0.25);
}
