// Each level overwrites what the backward sweep needs, and the barriers are in a callee.
// groups: 2
[[vk::binding(0)]] StructuredBuffer<float> x;
[DerivativeOf(x)] [[vk::binding(1)]] RWStructuredBuffer<float> d_x;
[[vk::binding(2)]] RWStructuredBuffer<float> y;
[DerivativeOf(y)] [[vk::binding(3)]] RWStructuredBuffer<float> d_y;
groupshared float best[32];
float group_maximum(float value, uint lane)
{
    best[lane] = value;
    GroupMemoryBarrierWithGroupSync();
    for (uint stride = 16u; stride > 0u; stride /= 2u) {
        if (lane < stride) best[lane] = max(best[lane], 0.7 * best[lane + stride]) + 0.1 * best[lane] * best[lane + stride];
        GroupMemoryBarrierWithGroupSync();
    }
    float result = best[0];
    GroupMemoryBarrierWithGroupSync();
    return result;
}
[numthreads(32, 1, 1)]
void main(uint3 id : SV_DispatchThreadID, uint group_index : SV_GroupIndex)
{
    float first = group_maximum(x[id.x], group_index);
    y[id.x] = x[id.x] * first + group_maximum(x[id.x + 64u] * first, group_index);
}
