#version 450
// The tree's barrier also orders what goes through y.
// contains: group_sum(
// groups: 2
layout(binding = 0) readonly buffer X { float x[]; };
[DerivativeOf(x)] layout(binding = 1) buffer DX { float d_x[]; };
layout(binding = 2) buffer Y { float y[]; };
[DerivativeOf(y)] layout(binding = 3) buffer DY { float d_y[]; };
layout(local_size_x = 32) in;
shared float a[32];
void main()
{
    uint t = gl_LocalInvocationID.x, i = gl_GlobalInvocationID.x;
    a[t] = float(t) * 0.01;
    barrier();
    y[i] = sin(x[i]);
    for (uint s = 16u; s > 0u; s >>= 1) {
        if (t < s) a[t] += a[t + s];
        memoryBarrierBuffer();
        barrier();
    }
    y[128u + i] = a[0] * y[i ^ 31u];
}
