#version 450
// No two trips of the first loop store to one element, and those of the second do.
// groups: 2
// constants: 5
// contains: :17 runs forward again
// contains: :18 runs backward
layout(binding = 0) readonly buffer X { float x[]; };
[DerivativeOf(x)] layout(binding = 1) buffer DX { float d_x[]; };
layout(binding = 2) buffer Y { float y[]; };
[DerivativeOf(y)] layout(binding = 3) buffer DY { float d_y[]; };
layout(binding = 7) uniform Sizes {
    uint count; };
layout(local_size_x = 8) in;
void main()
{
    uint i = 16u * gl_GlobalInvocationID.x;
    for (uint k = 0u; k < count; k++) y[i + k] = x[i + k] * x[i];
    for (uint k = 0u; k < count; k++) y[i + 8u + k / 2u] = sin(x[i + k]);
}
