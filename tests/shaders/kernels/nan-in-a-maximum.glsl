#version 450
// A NaN goes through group memory, and is the first operand of min and max. A driver that then gives the second
// operand may give the NaN if the two are swapped.
// groups: 1
layout(local_size_x = 16) in;
layout(binding = 0) readonly buffer X { float x[]; };
[DerivativeOf(x)] layout(binding = 1) buffer DX { float d_x[]; };
layout(binding = 2) buffer Y { float y[]; };
[DerivativeOf(y)] layout(binding = 3) buffer DY { float d_y[]; };
shared float roots[16];
void main()
{
    uint i = gl_LocalInvocationIndex;
    roots[i] = sqrt(-2.0 - abs(x[i]));
    barrier();
    y[i] = max(roots[15u - i], x[i + 16u]) + 3.0 * min(roots[15u - i], x[i + 32u]);
}
