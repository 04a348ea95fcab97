#version 450
// In each phase of a scan, every thread has a cell of its own.
// groups: 2
// lacks: atomicAdd
// lacks: atomicExchange
layout(binding = 0) readonly buffer X { float x[]; };
[DerivativeOf(x)] layout(binding = 1) buffer DX { float d_x[]; };
layout(binding = 2) buffer Y { float y[]; };
[DerivativeOf(y)] layout(binding = 3) buffer DY { float d_y[]; };
layout(local_size_x = 16) in;
shared float sums[16];

void main()
{
    uint t = gl_LocalInvocationID.x, i = gl_GlobalInvocationID.x;
    sums[t] = x[i];
    barrier();
    for (uint s = 1u; s < 16u; s *= 2u) {
        float earlier = t >= s ? sums[t - s] : 0.0;
        barrier();
        sums[t] += earlier;
        barrier();
    }
    y[i] = sin(sums[t]);
}
