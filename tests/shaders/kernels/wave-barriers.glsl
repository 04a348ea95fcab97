#version 450
// A scan through group memory, in a group of one wave.
// groups: 3
#extension GL_KHR_shader_subgroup_basic : enable
layout(binding = 0) readonly buffer X { float x[]; };
[DerivativeOf(x)] layout(binding = 1) buffer DX { float d_x[]; };
layout(binding = 2) buffer Y { float y[]; };
[DerivativeOf(y)] layout(binding = 3) buffer DY { float d_y[]; };
layout(local_size_x = 4) in;
shared float s[8];
void main()
{
    uint t = gl_LocalInvocationID.x, i = gl_GlobalInvocationID.x;
    s[t] = x[i];
    s[t + 4u] = 1.0;
    for (uint step = 1u; step < 4u; step *= 2u) {
        subgroupBarrier();
        float other = s[t + step];
        subgroupBarrier();
        s[t] *= other;
    }
    y[i] = s[t];
}
