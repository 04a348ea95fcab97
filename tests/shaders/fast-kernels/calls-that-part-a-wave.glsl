#version 450
// Each call sums over its own lanes, so they cannot become one call.
#extension GL_KHR_shader_subgroup_arithmetic : require
// groups: 2
layout(binding = 0) readonly buffer X { float x[]; };
[DerivativeOf(x)] layout(binding = 1) buffer DX { float d_x[]; };
layout(binding = 2) buffer Y { float y[]; };
[DerivativeOf(y)] layout(binding = 3) buffer DY { float d_y[]; };
layout(local_size_x = 8) in;
void work(uint k)
{
    uint i = gl_GlobalInvocationID.x;
    y[i] = subgroupAdd(x[i] * x[i]) * float(k);
}
void main()
{
    uint t = gl_LocalInvocationID.x;
    if (t > 4u) work(t);
    else if (t > 1u) work(4u);
    else work(1u);
}
