#version 450
// After a barrier, threads read what others stored. Nothing overwrites that, so y still has it.
// groups: 2
layout(local_size_x = 32) in;
layout(binding = 0) readonly buffer X { float x[]; };
[DerivativeOf(x)] layout(binding = 1) buffer DX { float d_x[]; };
layout(binding = 2) coherent buffer Y { float y[]; };
[DerivativeOf(y)] layout(binding = 3) coherent buffer DY { float d_y[]; };
void main()
{
    uint i = gl_GlobalInvocationID.x;
    y[i] = x[i] * x[i + 64u];
    memoryBarrierBuffer();
    barrier();
    y[64u + gl_LocalInvocationID.x + 32u * (gl_WorkGroupID.x % 2u)] = sin(y[(i ^ 5u) % 64u]);
}
