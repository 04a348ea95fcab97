// The first loop's own tape fits, and in the others all threads must replay the same trips.
// flags: --tape
// groups: 1
// input: count=32
// lacks: take_page
// lacks: globallycoherent
[[vk::binding(0)]] StructuredBuffer<float> x;
[DerivativeOf(x)] [[vk::binding(1)]] RWStructuredBuffer<float> d_x;
[[vk::binding(2)]] RWStructuredBuffer<float> y;
[DerivativeOf(y)] [[vk::binding(3)]] RWStructuredBuffer<float> d_y;
groupshared float tile[4];
[numthreads(4, 1, 1)]
void main(uint3 id : SV_DispatchThreadID, uint3 group_id : SV_GroupID)
{
    float v = x[id.x];
    for (uint i = 0u; i < 20u; i++)
        v += 0.1 * sin(v * x[i]);
    for (uint k = 0u; k != 40u + group_id.x; k++)
        v += 0.02 * sin(WaveActiveSum(v) * x[k % 32u]);
    for (uint pass = 0u; pass != 12u + group_id.x; pass++) {
        tile[id.x] = v;
        GroupMemoryBarrierWithGroupSync();
        for (uint reach = 2u; reach > 0u; reach >>= 1) {
            if (id.x < reach) tile[id.x] += tile[id.x + reach];
            GroupMemoryBarrierWithGroupSync();
        }
        v += 0.02 * sin(tile[0] * v);
        GroupMemoryBarrierWithGroupSync();
    }
    y[id.x] = v;
}
