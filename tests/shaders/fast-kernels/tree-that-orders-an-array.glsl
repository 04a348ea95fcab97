#version 450
// The tree's barrier also orders another array.
// contains: group_sum(
// groups: 2
layout(binding = 0) readonly buffer X { float x[]; };
[DerivativeOf(x)] layout(binding = 1) buffer DX { float d_x[]; };
layout(binding = 2) buffer Y { float y[]; };
[DerivativeOf(y)] layout(binding = 3) buffer DY { float d_y[]; };
layout(local_size_x = 16) in;
shared float a[16], b[16];
void main()
{
    uint t = gl_LocalInvocationID.x, i = gl_GlobalInvocationID.x;
    a[t] = x[i] * x[i];
    b[t] = sin(x[i + 64u]);
    for (uint s = 8u; s > 0u; s >>= 1) {
        barrier();
        if (t < s) a[t] += a[t + s];
    }
    float other = b[15u - t];
    barrier();
    y[i] = 0.1 * a[0] * other;
}
