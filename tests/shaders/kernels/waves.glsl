#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_shuffle_relative : require
#extension GL_KHR_shader_subgroup_quad : require
// groups: 2
layout(binding = 0) readonly buffer X { float x[]; };
[DerivativeOf(x)] layout(binding = 1) buffer DX { float d_x[]; };
layout(binding = 2) buffer Y { vec4 y[]; };
[DerivativeOf(y)] layout(binding = 3) buffer DY { vec4 d_y[]; };
layout(local_size_x = 32) in;
void main()
{
    uint i = gl_GlobalInvocationID.x, lane = gl_SubgroupInvocationID;
    float v = x[i], w = x[i + 64u];
    float below = subgroupShuffleUp(v, 1u), above = subgroupShuffleDown(w, 2u);
    y[i] = vec4((lane >= 1u ? below : 0.0) * w + (lane + 2u < gl_SubgroupSize ? above : 0.0) * v,
                subgroupInclusiveAdd(v) * subgroupExclusiveAdd(w) + subgroupInclusiveMul(v + 0.5),
                subgroupShuffleXor(v, 3u) * subgroupShuffle(w, lane / 2u) + subgroupBroadcast(v, 1u),
                subgroupQuadBroadcast(v, 2u) * subgroupQuadSwapVertical(w) + subgroupExclusiveMul(w + 0.5));
}
