// flags: --bwd main
[[vk::binding(0)]] StructuredBuffer<float> x;
[DerivativeOf(x)] [[vk::binding(1)]] RWStructuredBuffer<float> d_x;
[[vk::binding(2)]] RWStructuredBuffer<float> y;
[DerivativeOf(y)] [[vk::binding(3)]] RWStructuredBuffer<float> d_y;
groupshared float sums[64], large[2048];
groupshared uint count;
[numthreads(64, 1, 1)]
void main(uint t : SV_GroupIndex)
{
    sums[t] = x[t];
    GroupMemoryBarrierWithGroupSync();
    if (t < 16) {
        sums[t] += sums[t + 16];
        sums[t] += sums[t + 8]; // <- error: another thread's store
    }
    if (t == 0) {
        large[0] = x[0];
        for (uint k = 1; k < 2048; k++)
            large[k] = sin(large[k / 2]); // <- error: more than 4096 bytes
        InterlockedAdd(count, 1);
        y[64] = x[count]; // <- error: an atomic
    }
    GroupMemoryBarrierWithGroupSync();
    y[t] = sums[t] * large[t];
}
