#version 450
// A thread that may own its elements must add to them itself, and not hand that to a neighbour.
// groups: 1
// constants: 5 2
layout(binding = 0) readonly buffer X { float x[]; };
[DerivativeOf(x)] layout(binding = 1) buffer DX { float d_x[]; };
layout(binding = 2) buffer Y { float y[]; };
[DerivativeOf(y)] layout(binding = 3) buffer DY { float d_y[]; };
layout(local_size_x = 8) in;
layout(binding = 7) uniform S { uint n, flags; };
void main()
{
    uint i = gl_GlobalInvocationID.x, stride = flags & 3u;
    if (i < n) y[i] = x[i * stride] * x[i * stride + 1u];
}
