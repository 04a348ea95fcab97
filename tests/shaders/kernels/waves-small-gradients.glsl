#version 450
// Lane 2 of 4 gets a gradient that is 1e-12 of lane 0's, in a full wave of 4 and in a wider one with idle lanes.
// Then lane 2 reads an idle lane and drops that, which must bring nothing back.
// expect: 1 1 0 0 0 0 1
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_shuffle : require
layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) buffer Y { float y[]; };
layout(local_size_x = 4) in;
float light(float depth) { return exp(-subgroupExclusiveAdd(depth)); }
float paired(float v) { float other = subgroupShuffleXor(v, 1u); return gl_SubgroupInvocationID < 2u ? other : v; }
void main()
{
    uint t = gl_SubgroupInvocationID;
    DifferentialPair<float> depth = diffPair(13.0 + x[1]), v = diffPair(x[t]);
    bwd_diff(light)(depth, 1.0);
    if (t == 1u || t == 2u) y[t - 1u] = depth.d / -exp(-14.0 * float(t + 1u));
    if (t < 3u) bwd_diff(paired)(v, 1.0);
    if (t == 2u) y[6] = v.d;
}
