// The backward sweep would need these results again, and the threads may then come in another order.
// flags: --bwd main
[[vk::binding(0)]] StructuredBuffer<float> x;
[DerivativeOf(x)] [[vk::binding(1)]] RWStructuredBuffer<float> d_x;
[[vk::binding(2)]] RWStructuredBuffer<float> y;
[DerivativeOf(y)] [[vk::binding(3)]] RWStructuredBuffer<float> d_y;
groupshared uint count, order[8];
groupshared float values[8];
[numthreads(8, 1, 1)]
void main(uint lane : SV_GroupIndex)
{
    uint slot;
    InterlockedAdd(count, 1, slot); // <- error: gives a result
    values[slot] = x[lane];
    for (uint round = 0; round < 2; round++) {
        GroupMemoryBarrierWithGroupSync();
        InterlockedAdd(count, 1, slot); // <- error: gives a result
        order[slot % 8] = lane;
        GroupMemoryBarrierWithGroupSync();
        y[8 * round + lane] = values[order[lane]];
    }
}
