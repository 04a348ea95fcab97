#version 450
// flags: --bwd main --wrt x
layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) writeonly buffer Y { float y[]; };
layout(local_size_x = 32) in;
shared float tile[32], sums[32];

void main()
{
    uint t = gl_LocalInvocationID.x;
    float own = x[gl_GlobalInvocationID.x], closeness = 0.0;
    tile[t] = own;
    barrier();
    for (uint k = 0u; k < 32u; k++) closeness += cos(tile[k] - own);
    sums[t] = closeness;
    barrier();
    for (uint s = 16u; s > 0u; s >>= 1) {
        if (t < s) sums[t] += sums[t + s];
        barrier();
    }
    y[gl_GlobalInvocationID.x] = closeness / sums[0];
}
