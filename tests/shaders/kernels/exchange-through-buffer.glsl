#version 450
// Threads pass values through a [WriteOnce] buffer, across a barrier.
// groups: 2
// contains: memoryBarrierBuffer
layout(binding = 0) readonly buffer X { float x[]; };
[DerivativeOf(x)] layout(binding = 1) buffer DX { float d_x[]; };
[WriteOnce] layout(binding = 2) coherent buffer Y { float y[]; };
[DerivativeOf(y)] layout(binding = 3) coherent buffer DY { float d_y[]; };
layout(local_size_x = 64) in;
void main()
{
    uint i = gl_GlobalInvocationID.x;
    y[i] = x[i] * x[i];
    memoryBarrierBuffer();
    barrier();
    y[128u + i] = sin(y[i ^ 63u]) * y[i];
}
