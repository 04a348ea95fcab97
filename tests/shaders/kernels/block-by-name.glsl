#version 450
// The attribute names a block that has no instance.
// groups: 1
// input: count=260
layout(binding = 0) readonly buffer X { vec4 head; float x[]; };
[DerivativeOf(X)] layout(binding = 1) buffer DX { vec4 head; float x[]; } d;
layout(binding = 2) buffer Y { float y[]; };
[DerivativeOf(y)] layout(binding = 3) buffer DY { float d_y[]; };
layout(local_size_x = 64) in;
void main()
{
    uint i = gl_GlobalInvocationID.x;
    y[i] = x[i] * head[i % 4u] * x[x.length() - 1];
}
