#version 450
// Each thread keeps a column of an array that is too large to copy.
// groups: 2
// constants: 7
// contains: stored_kept
layout(local_size_x = 16) in;
layout(binding = 0) readonly buffer X { float x[]; };
[DerivativeOf(x)] layout(binding = 1) buffer DX { float d_x[]; };
layout(binding = 2) buffer Y { float y[]; };
[DerivativeOf(y)] layout(binding = 3) buffer DY { float d_y[]; };
layout(binding = 7) uniform Sizes { uint count; };
shared float kept[2048];
void main()
{
    uint t = gl_LocalInvocationID.x, start = 128u * gl_WorkGroupID.x + t;
    float sum = 0.0;
    for (uint k = 0u; k < count; k++) {
        kept[16u * k + t] = exp(x[start + 16u * k]);
        sum += x[start + 16u * k];
    }
    for (uint k = 0u; k < count; k++)
        y[start + 16u * k] = sin(kept[16u * k + t] * sum * 0.1);
}
