#version 430
// groups: 2
// contains: atomicCompSwap
layout(local_size_x = 32) in;
layout(binding = 0) readonly buffer X { float x[]; };
[DerivativeOf(x)] layout(binding = 1) buffer DX { float d_x[]; };
layout(binding = 2) buffer Y { float y[]; };
[DerivativeOf(y)] layout(binding = 3) buffer DY { float d_y[]; };

void main()
{
    uint i = gl_GlobalInvocationID.x;
    y[i] = sin(x[i / 3u]) * x[i];
}
