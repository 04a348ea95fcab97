#version 450
// The threads lie in one row, and make a square of themselves.
// groups: 1
// contains: d_sum_by_thread
// lacks: atomicAdd(d_tile
layout(binding = 0) readonly buffer X { float x[]; };
[DerivativeOf(x)] layout(binding = 1) buffer DX { float d_x[]; };
layout(binding = 2) buffer Y { float y[]; };
[DerivativeOf(y)] layout(binding = 3) buffer DY { float d_y[]; };
layout(local_size_x = 64) in;
shared float tile[64];

void main()
{
    uint t = gl_LocalInvocationIndex, u = t % 8u, v = t >> 3;
    tile[t] = x[t];
    barrier();
    float sum = 0.0;
    for (int k = 7; k >= 0; k--) sum += tile[8u * v + uint(k)] * tile[8u * uint(k) + u];
    y[t] = sum;
}
