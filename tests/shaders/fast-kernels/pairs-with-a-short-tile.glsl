#version 450
// The last tile is short, so it keeps cells of the one before. A condition guards each index.
// groups: 2
// constants: 27
// contains: own_by_thread
// contains: restore_others
layout(binding = 0) readonly buffer X { float x[]; };
[DerivativeOf(x)] layout(binding = 1) buffer DX { float d_x[]; };
layout(binding = 2) buffer Y { float y[]; };
[DerivativeOf(y)] layout(binding = 3) buffer DY { float d_y[]; };
layout(binding = 7) uniform Sizes { uint count; };
layout(local_size_x = 16) in;
shared vec2 others[16];

void main()
{
    uint t = gl_LocalInvocationID.x, i = gl_GlobalInvocationID.x;
    vec2 own = vec2(x[i], x[i + 64u]);
    float sum = 0.0;
    for (uint first = 0u; first < count; first += 16u) {
        if (first + t < count) others[t] = vec2(x[first + t], x[first + t + 64u]);
        barrier();
        for (int k = -2; k < 18; k++)
            if (k >= 0 && k < 16 && first + uint(k) != i) sum += exp(-dot(others[k] - own, others[k] - own));
        barrier();
    }
    y[i] = 0.1 * sum;
}
