#version 450
// Each trip takes the same word straight from its load to a float.
// groups: 1
layout(local_size_x = 16) in;
layout(binding = 0) readonly buffer X { uint x[]; };
[DerivativeOf(x)] layout(binding = 1) buffer DX { float d_x[]; };
layout(binding = 2) buffer Y { float y[]; };
[DerivativeOf(y)] layout(binding = 3) buffer DY { float d_y[]; };
void main()
{
    uint i = gl_GlobalInvocationID.x;
    float q = 0.6;
    for (uint k = 0; k < i % 5; k++) q += 0.05 * uintBitsToFloat(x[i]) * q;
    y[i] = q;
}
