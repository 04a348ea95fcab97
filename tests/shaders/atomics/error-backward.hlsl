// flags: --bwd main
[[vk::binding(0)]] StructuredBuffer<float> x;
[DerivativeOf(x)] [[vk::binding(1)]] RWStructuredBuffer<float> d_x;
[[vk::binding(2)]] RWStructuredBuffer<uint> y;
[DerivativeOf(y)] [[vk::binding(3)]] RWStructuredBuffer<uint> d_y;
groupshared uint bins[4];
[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    uint bits = asuint(x[id.x]), seen, guess = y[1];
    InterlockedXor(y[0], 0x80000000); // <- error: no rule
    for (uint k = 0; k < 8; k++) {
        InterlockedCompareExchange(y[1], guess, asuint(asfloat(guess) + x[id.x]), seen); // <- error: a result
        if (seen == guess)
            break;
        guess = seen;
    }
    do {
        guess = seen;
        InterlockedCompareExchange(y[2], guess, asuint(asfloat(guess) * x[id.x]), seen); // <- error: a result
    } while (seen != guess);
    do {
        guess = seen;
        InterlockedCompareExchange(y[3], guess, asuint(asfloat(guess) + x[id.x]), seen); // <- error: a result
    } while (seen == guess);
    InterlockedMax(y[4], bits); // <- error: whose value won
    for (uint bin = 0; bin < 4; bin++)
        InterlockedMax(bins[bin], bits); // <- error: at one index
    AllMemoryBarrierWithGroupSync();
    y[4] = asuint(2.0 * asfloat(bins[1]));
}
