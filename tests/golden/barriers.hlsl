// The second barrier does not order group memory, so the twin is cleared before a barrier of its own.
// flags: --bwd main
[[vk::binding(0)]] StructuredBuffer<float> x;
[DerivativeOf(x)] [[vk::binding(1)]] RWStructuredBuffer<float> d_x;
[[vk::binding(2)]] RWStructuredBuffer<float> y;
[DerivativeOf(y)] [[vk::binding(3)]] RWStructuredBuffer<float> d_y;
groupshared float a[32];
[numthreads(32, 1, 1)]
void main(uint t : SV_GroupIndex, uint i : SV_DispatchThreadID)
{
    y[i] = x[i];
    a[t] = x[i] * x[i];
    GroupMemoryBarrierWithGroupSync();
    float v = a[31 - t];
    DeviceMemoryBarrierWithGroupSync();
    y[128 + i] = y[i ^ 31] + v;
}
