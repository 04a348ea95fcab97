#version 450
// groups: 3
layout(binding = 0) readonly buffer X { float x[]; };
[DerivativeOf(x)] layout(binding = 1) buffer DX { float d_x[]; };
layout(binding = 2) buffer Y { float y[]; };
[DerivativeOf(y)] layout(binding = 3) buffer DY { float d_y[]; };
layout(local_size_x = 8, local_size_y = 2) in;
shared float tile[gl_WorkGroupSize.y][gl_WorkGroupSize.x + 1u];
float scaled(float v) { return v * float(gl_WorkGroupSize.x); }
void main()
{
    uvec2 p = gl_LocalInvocationID.xy;
    uint i = (gl_WorkGroupID.x * gl_WorkGroupSize.y + p.y) * gl_WorkGroupSize.x + p.x;
    tile[p.y][p.x] = scaled(x[i]) * x[i];
    barrier();
    y[i] = tile[1u - p.y][7u - p.x] * x[i];
}
