#version 450
// Rows overlap.
// groups: 24
// constants: 9 1 3
// contains: has_own_elements()
layout(binding = 0) readonly buffer X { float x[]; };
[DerivativeOf(x)] layout(binding = 1) buffer DX { float d_x[]; };
layout(binding = 2) buffer Y { float y[]; };
[DerivativeOf(y)] layout(binding = 3) buffer DY { float d_y[]; };
layout(binding = 7) uniform Sizes { uint columns; int stride; uint first; };
layout(local_size_x = 8) in;

void main()
{
    uint column = gl_LocalInvocationID.x;
    for (uint turn = 0u; turn < 3u; turn++, column += 8u) {
        if (column >= columns) continue;
        float value = x[first + uint(stride * int(gl_WorkGroupID.x)) + column];
        y[gl_WorkGroupID.x * columns + column] = value * value;
    }
}
