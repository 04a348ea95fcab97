#version 450
#extension GL_KHR_shader_subgroup_clustered : require
// groups: 2
// Debian 12's lavapipe has no clusters.
// needs: later-driver
layout(local_size_x = 16) in;
layout(binding = 0) readonly buffer X { float x[]; };
[DerivativeOf(x)] layout(binding = 1) buffer DX { float d_x[]; };
layout(binding = 2) buffer Y { vec4 y[]; };
[DerivativeOf(y)] layout(binding = 3) buffer DY { vec4 d_y[]; };
const uint PAIR = 2u;

void main()
{
    uint i = gl_GlobalInvocationID.x;
    float v = x[i] * float(1u + subgroupClusteredXor(i, 2u));
    y[i] = v * vec4(subgroupClusteredAdd(v, 4u), subgroupClusteredMul(v, PAIR), subgroupClusteredMax(v, 4u),
                    subgroupClusteredMin(v, PAIR));
}
