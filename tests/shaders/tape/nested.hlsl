// Pages are taken by a loop in a helper, while the loop around it holds its own; by a loop that a branch may leave
// with no gradient; and by one between barriers. The loop with the barriers keeps its checkpoints.
// flags: --tape --budget 128
// groups: 1
// also: glsl
// input: count=18
// Debian 12's lavapipe ends a group once its first wave has passed its last fence.
// needs: later-driver
// tape: 4 100
// contains: binomial checkpoints, because
[[vk::binding(0)]] StructuredBuffer<float> x;
[DerivativeOf(x)] [[vk::binding(1)]] RWStructuredBuffer<float> d_x;
[[vk::binding(2)]] RWStructuredBuffer<float> y;
[DerivativeOf(y)] [[vk::binding(3)]] RWStructuredBuffer<float> d_y;
groupshared float tile[8];
[PreferCheckpoint]
float2 relax(float2 v, float2 goal, uint trips)
{
    for (uint k = 0u; k != trips; k++)
        v += 0.01 * sin(goal - v.yx);
    return v;
}
[numthreads(8, 1, 1)]
void main(uint3 id : SV_DispatchThreadID, uint3 group_id : SV_GroupID)
{
    float2 v = float2(x[id.x], x[id.x + 8u]);
    for (uint i = 0u; i != 7u + id.x; i++)
        v = relax(v, float2(x[16u + i % 2u], 0.5), 3u + i);
    float3 u = float3(v, 0.3);
    for (uint j = 0u; j != 30u + id.x; j++)
        u += 0.01 * cos(u.yzx * v.x);
    float t = id.x % 2u == 0u ? sqrt(u.x + 4.0) : v.y;
    for (uint pass = 0u; pass != 5u + group_id.x; pass++) {
        tile[id.x] = t;
        GroupMemoryBarrierWithGroupSync();
        for (uint k = 0u; k != 20u + id.x; k++)
            t += 0.01 * sin(t + tile[k % 8u]);
        GroupMemoryBarrierWithGroupSync();
    }
    y[id.x] = t;
}
