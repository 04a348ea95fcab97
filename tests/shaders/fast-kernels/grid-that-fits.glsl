#version 450
// The index tells threads apart in this dispatch, and the shader finds that out.
// groups: 2 4 3
// contains: has_own_elements()
layout(binding = 0) readonly buffer X { float x[]; };
[DerivativeOf(x)] layout(binding = 1) buffer DX { float d_x[]; };
layout(binding = 2) buffer Y { float y[]; };
[DerivativeOf(y)] layout(binding = 3) buffer DY { float d_y[]; };
layout(local_size_x = 8) in;

void main()
{
    uint i = 64u * gl_GlobalInvocationID.z + 16u * gl_GlobalInvocationID.y + gl_GlobalInvocationID.x;
    y[i] = x[i] * sin(x[i]);
}
