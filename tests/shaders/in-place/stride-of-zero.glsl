#version 450
// All trips then come to one cell, which the shader finds out as it runs.
// groups: 1
// constants: 3 0
layout(local_size_x = 16) in;
layout(binding = 0) readonly buffer X { float x[]; };
[DerivativeOf(x)] layout(binding = 1) buffer DX { float d_x[]; };
layout(binding = 2) buffer Y { float y[]; };
[DerivativeOf(y)] layout(binding = 3) buffer DY { float d_y[]; };
layout(binding = 7) uniform Sizes { uint columns, stride; };
void main()
{
    uint i = gl_GlobalInvocationID.x;
    float sum = 0.0;
    for (uint c = 0u; c < columns; c++) {
        y[c * stride + i] = exp(x[c * 16u + i]);
        sum += x[c * 16u + i];
    }
    for (uint c = 0u; c < columns; c++)
        y[c * stride + i] = sin(y[c * stride + i]) * sum;
}
