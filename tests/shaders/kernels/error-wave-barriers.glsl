#version 450
// flags: --bwd main
#extension GL_KHR_shader_subgroup_basic : enable
layout(binding = 0) readonly buffer X { float x[]; };
[DerivativeOf(x)] layout(binding = 1) buffer DX { float d_x[]; };
layout(binding = 2) buffer Y { float y[]; };
[DerivativeOf(y)] layout(binding = 3) buffer DY { float d_y[]; };
layout(local_size_x = 64) in;
shared float s[65], u[65];
void main()
{
    uint t = gl_LocalInvocationID.x;
    u[t] = x[t];
    memoryBarrierShared();
    y[t] = u[t + 1u]; // <- error: no barrier between
    for (uint k = 0u; k < t; k++) {
        s[t] = x[t];
        subgroupBarrier(); // <- error: different trips
    }
}
