#version 450
// The largest of a group shifts its row, and an exchange stores the result.
// groups: 2
// needs: VK_EXT_shader_atomic_float2
#extension GL_EXT_shader_atomic_float : require
#extension GL_EXT_shader_atomic_float2 : require
layout(local_size_x = 8) in;
layout(binding = 0) readonly buffer X { float x[]; };
[DerivativeOf(x)] layout(binding = 1) buffer DX { float d_x[]; };
layout(binding = 2) buffer Y { float y[]; };
[DerivativeOf(y)] layout(binding = 3) buffer DY { float d_y[]; };
shared float most;
void main()
{
    uint i = gl_GlobalInvocationID.x;
    if (gl_LocalInvocationID.x == 0u)
        most = -9.0;
    barrier();
    atomicMax(most, 2.0 * x[i]);
    barrier();
    atomicExchange(y[i], exp(x[i] - most));
}
