#version 450
// Each thread gathers for two cells, and its neighbour for one of those too.
// contains: Each thread takes one
// lacks: d_tile[t] +=
// groups: 2
layout(binding = 0) readonly buffer X { float x[]; };
[DerivativeOf(x)] layout(binding = 1) buffer DX { float d_x[]; };
layout(binding = 2) buffer Y { float y[]; };
[DerivativeOf(y)] layout(binding = 3) buffer DY { float d_y[]; };
layout(local_size_x = 64) in;
shared float tile[65];
void main()
{
    uint t = gl_LocalInvocationID.x, i = gl_GlobalInvocationID.x;
    tile[t] = x[i];
    if (t == 0u) tile[64] = x[200];
    barrier();
    float own = x[i + 64u], sum = 0.0;
    for (uint k = 0u; k < 64u; k++) sum += sin(own * tile[k]) * tile[k + 1u];
    y[i] = 0.1 * sum;
}
