#version 450
// Only one thread loads each of these cells, and then stores to it or adds to its twin with no atomic. So no other lane
// may add that gradient for it. The last array has nothing but atomic sums between its barriers.
// groups: 1
// constants: 16
// lacks: offered_d_y
// lacks: offered_d_owned
// lacks: offered_d_stored
// contains: offered_d_free
layout(binding = 0) readonly buffer X { float x[]; };
[DerivativeOf(x)] layout(binding = 1) buffer DX { float d_x[]; };
layout(binding = 2) buffer Y { float y[]; };
[DerivativeOf(y)] layout(binding = 3) buffer DY { float d_y[]; };
layout(binding = 7) uniform U { uint n; };
layout(local_size_x = 16) in;
shared float owned[16], stored[16], free[16];

void main()
{
    uint t = gl_LocalInvocationIndex;
    owned[t] = x[t];
    stored[t] = x[t + 16u];
    free[t] = x[t + 32u];
    barrier();
    float sum = 0.0;
    if (t == 15u) sum = 3.0 * owned[0];
    for (uint k = 0u; k < n; k++)
        if (k + t >= 15u) sum += owned[k] * float(k + t);
    for (uint k = 0u; k < n; k++)
        if (k + t == 15u) sum += stored[k] * float(k);
    for (uint k = 0u; k < n; k++)
        if (k + t == 15u) sum += y[k] * float(k);
    for (uint k = 0u; k < n; k++)
        if (k > t) sum += free[k] * float(k);
    stored[15u - t] = sum;
    y[15u - t] = sum;
    barrier();
    y[16u + t] = stored[t];
}
