// The slopes need y as it was, both of the thread's own element and of a pair that it swaps.
// groups: 2
// saved: 5
// also: glsl
[[vk::binding(0)]] StructuredBuffer<float> x;
[DerivativeOf(x)] [[vk::binding(1)]] RWStructuredBuffer<float> d_x;
[[vk::binding(2)]] RWStructuredBuffer<float> y;
[DerivativeOf(y)] [[vk::binding(3)]] RWStructuredBuffer<float> d_y;
[Saved(y)] [[vk::binding(5)]] StructuredBuffer<float> old_y;
[numthreads(32, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    y[id.x] = sin(y[id.x]) * x[id.x];
    uint a = 64u + 2u * id.x, b = a ^ 1u;
    float first = y[a], second = y[b];
    y[a] = first * second + x[a];
    y[b] = first / (1.0 + second);
}
