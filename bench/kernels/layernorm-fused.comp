#version 450
// One tree gives all four sums that the gradient needs.
layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) buffer DX { float d_x[]; };
layout(binding = 3) buffer DY { float d_y[]; };

const uint LENGTH = 1024u, THREADS = 256u;
shared vec4 sums[THREADS];

layout(local_size_x = THREADS) in;
void main()
{
    uint t = gl_LocalInvocationID.x, row = gl_WorkGroupID.x * LENGTH;
    vec4 own = vec4(0.0);
    for (uint i = t; i < LENGTH; i += THREADS) {
        float value = x[row + i], gradient = d_y[row + i];
        own += vec4(value, value * value, gradient, gradient * value);
    }
    sums[t] = own;
    barrier();
    for (uint s = THREADS / 2u; s > 0u; s /= 2u) {
        if (t < s)
            sums[t] += sums[t + s];
        barrier();
    }
    vec4 means = sums[0] / float(LENGTH);
    float scale = inversesqrt(means.y - means.x * means.x + 1e-5);
    float slope = (means.w - means.x * means.z) * scale * scale;
    for (uint i = t; i < LENGTH; i += THREADS) {
        d_x[row + i] += scale * (d_y[row + i] - means.z - slope * (x[row + i] - means.x));
        d_y[row + i] = 0.0;
    }
}
