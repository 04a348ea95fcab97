#version 450
// groups: 2
// without: --bwd
// route: glslang
layout(local_size_x = 32) in;
layout(constant_id = 0) const int ROWS = 16;
layout(binding = 0) readonly buffer X { float x[]; };
[DerivativeOf(x)] layout(binding = 1) buffer DX { float d_x[]; };
layout(binding = 2) buffer Y { float y[]; };
[DerivativeOf(y)] layout(binding = 3) buffer DY { float d_y[]; };
shared float staged[ROWS + 1][2];

void main()
{
    uint t = gl_LocalInvocationID.x;
    staged[t / 2u][t % 2u] = x[gl_GlobalInvocationID.x];
    barrier();
    y[gl_GlobalInvocationID.x] = staged[15u - t / 2u][0] * staged[t / 2u][1];
}
