// A buffer with no twin may hold a thread's own value for a while.
// groups: 1
// steps: 1
[[vk::binding(0)]] StructuredBuffer<float> x;
[DerivativeOf(x)] [[vk::binding(1)]] RWStructuredBuffer<float> d_x;
[[vk::binding(2)]] RWStructuredBuffer<float> y;
[DerivativeOf(y)] [[vk::binding(3)]] RWStructuredBuffer<float> d_y;
[[vk::binding(4)]] RWStructuredBuffer<float> scratch;
[numthreads(1, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    scratch[id.x] = x[0] * x[1];
    y[0] = sin(scratch[id.x]);
}
