// flags: --fwd main
[[vk::binding(0)]] StructuredBuffer<float> x;
[DerivativeOf(x)] [[vk::binding(1)]] RWStructuredBuffer<float> d_x;
[[vk::binding(2)]] RWStructuredBuffer<uint> y;
[DerivativeOf(y)] [[vk::binding(3)]] RWStructuredBuffer<uint> d_y;
[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    InterlockedMax(y[id.x], asuint(0.5)); // <- error: only in a backward
}
