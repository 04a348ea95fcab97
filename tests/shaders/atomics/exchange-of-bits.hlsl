// An exchange whose result is not used is a store.
// groups: 2
[[vk::binding(0)]] StructuredBuffer<float> x;
[DerivativeOf(x)] [[vk::binding(1)]] RWStructuredBuffer<float> d_x;
[[vk::binding(2)]] RWStructuredBuffer<uint> y;
[DerivativeOf(y)] [[vk::binding(3)]] RWStructuredBuffer<uint> d_y;
[numthreads(16, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    uint unused;
    InterlockedExchange(y[id.x], asuint(x[id.x] * x[id.x + 32]), unused);
    InterlockedExchange(y[id.x + 64], 0, unused);
}
