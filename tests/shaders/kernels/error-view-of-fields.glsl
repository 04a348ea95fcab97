#version 450
// flags: --bwd main
struct Item { float mass; int count; };
layout(binding = 0) readonly buffer X { Item x[]; };
[DerivativeOf(x)] layout(binding = 1) buffer DX { Item d_x[]; };
layout(binding = 0) readonly buffer Floats { float floats[]; };
layout(binding = 2) buffer Y { float y[]; };
[DerivativeOf(y)] layout(binding = 3) buffer DY { float d_y[]; };
void main()
{
    uint i = gl_GlobalInvocationID.x;
    y[i] = floats[2u * i];
    y[i + 64u] = floats[i]; // <- error: cannot tell which numbers
}
