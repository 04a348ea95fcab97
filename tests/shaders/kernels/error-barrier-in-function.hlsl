// A function's backward derivative has no barriers, so threads cannot pass gradients through a buffer in it.
// flags: --bwd swap
[[vk::binding(0)]] StructuredBuffer<float> x;
[DerivativeOf(x)] [[vk::binding(1)]] RWStructuredBuffer<float> d_x;
[WriteOnce] [[vk::binding(2)]] RWStructuredBuffer<float> y;
[DerivativeOf(y)] [[vk::binding(3)]] RWStructuredBuffer<float> d_y;
float swap(float value, uint i)
{
    y[i] = value;
    DeviceMemoryBarrierWithGroupSync(); // <- error: entry point
    return y[i ^ 1u];
}
