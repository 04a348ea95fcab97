// A sum by exchange, a minimum from a loop and a maximum from some threads, all on the bits of floats in group memory.
// groups: 2
[[vk::binding(0)]] StructuredBuffer<float> x;
[DerivativeOf(x)] [[vk::binding(1)]] RWStructuredBuffer<float> d_x;
[[vk::binding(2)]] RWStructuredBuffer<float> y;
[DerivativeOf(y)] [[vk::binding(3)]] RWStructuredBuffer<float> d_y;
groupshared uint sums[2];
groupshared uint least;
groupshared int most[2];
[numthreads(8, 1, 1)]
void main(uint3 id : SV_DispatchThreadID, uint lane : SV_GroupIndex)
{
    if (lane < 2) {
        sums[lane] = 0u;
        most[lane] = asint(1.0 + x[id.x + 200]);
        least = asuint(9.0);
    }
    GroupMemoryBarrierWithGroupSync();
    uint seen = 0u, guess;
    do {
        guess = seen;
        InterlockedCompareExchange(sums[lane % 2], guess, asuint(asfloat(guess) + x[id.x] * x[id.x]), seen);
    } while (seen != guess);
    for (uint k = 0; k < 3; k++)
        InterlockedMin(least, asuint(exp(x[16 * k + id.x + 32])));
    if (lane > 3)
        InterlockedMax(most[lane % 2], asint(1.0 + x[id.x + 100]));
    GroupMemoryBarrierWithGroupSync();
    y[id.x] = sin(asfloat(sums[lane / 4])) * asfloat(least) + asfloat(most[lane / 4]) * x[id.x];
}
