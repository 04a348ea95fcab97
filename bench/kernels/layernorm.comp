#version 450
// Gives each row of 1,024 numbers a mean of 0 and a variance of 1, by a tree in group memory.
// groups: 256 1
layout(binding = 0) readonly buffer X { float x[]; };
[DerivativeOf(x)] layout(binding = 1) buffer DX { float d_x[]; };
layout(binding = 2) writeonly buffer Y { float y[]; };
[DerivativeOf(y)] layout(binding = 3) buffer DY { float d_y[]; };

const uint LENGTH = 1024u, THREADS = 256u;
shared vec2 moments[THREADS];

layout(local_size_x = THREADS) in;
void main()
{
    uint t = gl_LocalInvocationID.x, row = gl_WorkGroupID.x * LENGTH;
    vec2 own = vec2(0.0);
    for (uint i = t; i < LENGTH; i += THREADS) {
        float value = x[row + i];
        own += vec2(value, value * value);
    }
    moments[t] = own;
    barrier();
    for (uint s = THREADS / 2u; s > 0u; s /= 2u) {
        if (t < s)
            moments[t] += moments[t + s];
        barrier();
    }
    vec2 means = moments[0] / float(LENGTH);
    float scale = inversesqrt(means.y - means.x * means.x + 1e-5);
    for (uint i = t; i < LENGTH; i += THREADS)
        y[row + i] = (x[row + i] - means.x) * scale;
}
