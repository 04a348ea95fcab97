// The kernel reads the twinned buffer only by its other name.
// flags: --bwd main
[[vk::binding(0)]] StructuredBuffer<float> x;
[[vk::binding(0)]] StructuredBuffer<float2> pairs; // <- error: has the binding of 'x'
[DerivativeOf(x)] [[vk::binding(1)]] RWStructuredBuffer<float> d_x;
[[vk::binding(2)]] RWStructuredBuffer<float> y;
[DerivativeOf(y)] [[vk::binding(3)]] RWStructuredBuffer<float> d_y;

[numthreads(32, 1, 1)]
void main(uint3 id : SV_DispatchThreadID) { y[id.x] = pairs[id.x].y; }
