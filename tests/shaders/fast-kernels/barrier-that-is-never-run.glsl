#version 450
// Some threads return before a barrier that none runs. No barrier may be added there, so the loads keep their atomics.
// groups: 1
// constants: 11 0
// contains: atomicAdd(d_tile[t + 1u]
layout(binding = 0) readonly buffer X { float x[]; };
[DerivativeOf(x)] layout(binding = 1) buffer DX { float d_x[]; };
layout(binding = 2) buffer Y { float y[]; };
[DerivativeOf(y)] layout(binding = 3) buffer DY { float d_y[]; };
layout(binding = 7) uniform Sizes { uint count, smoothes; };
layout(local_size_x = 16) in;
shared float tile[17];

void main()
{
    uint t = gl_LocalInvocationIndex;
    tile[t] = x[t];
    if (t == 0u) tile[16] = x[16];
    barrier();
    if (t >= count) return;
    float product = tile[t + 1u] * x[t + 32u];
    if (smoothes != 0u) {
        barrier();
        product *= tile[t];
    }
    y[t] = product * tile[t];
}
