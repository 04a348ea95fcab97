// The group gathers the lights that reach it, by the results of an atomic, and each thread then sums over those.
// groups: 2
[[vk::binding(0)]] StructuredBuffer<float> x;
[DerivativeOf(x)] [[vk::binding(1)]] RWStructuredBuffer<float> d_x;
[[vk::binding(2)]] RWStructuredBuffer<float> y;
[DerivativeOf(y)] [[vk::binding(3)]] RWStructuredBuffer<float> d_y;
groupshared uint count, lights[12];
[numthreads(8, 1, 1)]
void main(uint3 id : SV_DispatchThreadID, uint lane : SV_GroupIndex, uint3 group : SV_GroupID)
{
    if (lane == 0)
        count = 0;
    GroupMemoryBarrierWithGroupSync();
    for (uint light = lane; light < 20; light += 8) {
        if ((light + group.x) % 3 != 0)
            continue;
        uint slot;
        InterlockedAdd(count, 1, slot);
        if (slot < 12)
            lights[slot] = light;
    }
    GroupMemoryBarrierWithGroupSync();
    float sum = 0.0;
    for (uint i = 0; i < count; i++)
        sum += sin(x[32 + lights[i]] * x[id.x]);
    y[id.x] = sum * sum;
}
