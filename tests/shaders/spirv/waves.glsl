// expect: 10 6 2 2 1 4 2 4 3 2 1 0 0 1 1 0
#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_quad : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_shuffle_relative : require
#extension GL_KHR_shader_subgroup_vote : require
layout(local_size_x = 4) in;
layout(binding = 0) readonly buffer Numbers { float numbers[]; };
layout(binding = 1) buffer Results { float results[]; };

void main()
{
    uint i = gl_SubgroupInvocationID;
    float x = numbers[i + 1u];
    uvec4 ballot = subgroupBallot(i != 0u);
    float all[] = {
        subgroupAdd(x), subgroupInclusiveMul(x), subgroupExclusiveMax(x), subgroupBroadcast(x, 1u),
        subgroupBroadcastFirst(x), subgroupShuffleXor(x, 1u), subgroupShuffleUp(x, 1u), subgroupShuffleDown(x, 1u),
        subgroupBallotBitCount(ballot), subgroupBallotInclusiveBitCount(ballot), subgroupBallotFindLSB(ballot),
        float(subgroupAllEqual(vec2(1, x))), float(subgroupElect()), subgroupQuadSwapVertical(x), gl_NumSubgroups,
    };
    subgroupBarrier();
    for (int k = 0; k < all.length() && i == 2u; k++)
        results[k] = all[k];
}
