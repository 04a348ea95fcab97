#version 450
// A group finds its tile by a quotient and a remainder, which together tell the group.
// groups: 6
// lacks: atomic
layout(binding = 0) readonly buffer X { float x[]; };
[DerivativeOf(x)] layout(binding = 1) buffer DX { float d_x[]; };
layout(binding = 2) buffer Y { float y[]; };
[DerivativeOf(y)] layout(binding = 3) buffer DY { float d_y[]; };
layout(local_size_x = 4, local_size_y = 4) in;

void main()
{
    uint column = gl_WorkGroupID.x % 3u * 4u + gl_LocalInvocationID.x;
    uint row = gl_WorkGroupID.x / 3u * 4u + gl_LocalInvocationID.y;
    y[12u * row + column] = sin(x[12u * row + column]);
}
