#version 450
// The condition keeps the index from dividing by 0, so that cannot be computed outside it.
// groups: 2
// lacks: Each thread takes cells
layout(binding = 0) readonly buffer X { float x[]; };
[DerivativeOf(x)] layout(binding = 1) buffer DX { float d_x[]; };
layout(binding = 2) buffer Y { float y[]; };
[DerivativeOf(y)] layout(binding = 3) buffer DY { float d_y[]; };
layout(local_size_x = 16) in;
shared float tile[24];

void main()
{
    uint t = gl_LocalInvocationIndex;
    for (uint c = t; c < 24u; c += 16u) tile[c] = x[c];
    barrier();
    float sum = 0.0;
    for (int k = -2; k < 3; k++)
        if (k != 0) sum += tile[int(t) + 4 + 4 / k] * float(k + 5);
    y[gl_GlobalInvocationID.x] = sum;
}
