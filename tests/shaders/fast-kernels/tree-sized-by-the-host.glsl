#version 450
// With 22 threads the tree leaves some out. It has two arrays, one of them also in a variable.
// groups: 3
// specialize: 0:22
// contains: group_min(
// contains: reaches_first_cell
layout(binding = 0) readonly buffer X { float x[]; };
[DerivativeOf(x)] layout(binding = 1) buffer DX { float d_x[]; };
layout(binding = 2) buffer Y { float y[]; };
[DerivativeOf(y)] layout(binding = 3) buffer DY { float d_y[]; };
layout(local_size_x_id = 0) in;
shared vec2 sums[gl_WorkGroupSize.x];
shared float lows[gl_WorkGroupSize.x];

void main()
{
    uint t = gl_LocalInvocationID.x, i = gl_GlobalInvocationID.x;
    vec2 sum = vec2(x[i], x[i] * x[i]);
    sums[t] = sum;
    lows[t] = x[i + 100u];
    barrier();
    for (uint s = gl_WorkGroupSize.x / 2u; s != 0u; s /= 2u) {
        if (t < s) {
            sum += sums[t + s];
            sums[t] = sum;
            lows[t] = min(lows[t + s], lows[t]);
        }
        memoryBarrierShared();
        barrier();
    }
    y[i] = 0.1 * sums[0].y * x[i] + lows[0];
    if (t == 0u) y[100u + gl_WorkGroupID.x] = 0.1 * sum.x * lows[t];
}
