#version 450
// Other cells than the first are read afterwards, so the tree must stay as it is.
// groups: 2
// lacks: group_sum
layout(binding = 0) readonly buffer X { float x[]; };
[DerivativeOf(x)] layout(binding = 1) buffer DX { float d_x[]; };
layout(binding = 2) buffer Y { float y[]; };
[DerivativeOf(y)] layout(binding = 3) buffer DY { float d_y[]; };
layout(local_size_x = 8) in;
shared float sums[8];

void main()
{
    uint t = gl_LocalInvocationID.x, i = gl_GlobalInvocationID.x;
    sums[t] = x[i];
    barrier();
    for (uint s = 4u; s > 0u; s >>= 1) {
        if (t < s) sums[t] += sums[t + s];
        barrier();
    }
    y[i] = 0.1 * sums[t] * sums[0];
}
