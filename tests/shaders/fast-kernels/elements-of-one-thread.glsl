#version 450
// One thread owns the elements of x, so no other may gather for them.
// groups: 2
// constants: 40
layout(binding = 0) readonly buffer X { float x[]; };
[DerivativeOf(x)] layout(binding = 1) buffer DX { float d_x[]; };
layout(binding = 2) buffer Y { float y[]; };
[DerivativeOf(y)] layout(binding = 3) buffer DY { float d_y[]; };
layout(binding = 7) uniform S { uint stride; };
layout(local_size_x = 32) in;
shared float a[32];
void main()
{
    uint t = gl_LocalInvocationID.x, g = gl_WorkGroupID.x;
    a[t] = float(t) * 0.01;
    barrier();
    float sum = 0.0;
    for (uint k = 0u; k < 32u; k++)
        if (t == 0u) sum += a[k] * x[g * stride + k / 2u];
    if (t == 0u) y[g] = sum;
}
