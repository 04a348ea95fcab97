#version 450
// The attribute names one member, and the others go by their order.
// groups: 1
// flags: --atomics exchange
layout(binding = 0) readonly buffer X { vec4 head; mat2 x[]; };
[DerivativeOf(x)] layout(binding = 1) buffer DX { vec4 d_head; mat2 d_x[]; };
layout(binding = 2) buffer Y { mat2 y[]; };
[DerivativeOf(y)] layout(binding = 3) buffer DY { mat2 d_y[]; };
layout(local_size_x = 32) in;
void main()
{
    uint i = gl_GlobalInvocationID.x;
    y[i] = x[i] * x[i / 2u] * head.y;
}
