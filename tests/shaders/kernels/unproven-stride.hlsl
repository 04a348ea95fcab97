// The index has both coordinates in it, but the stride may be 0.
// groups: 2 2
// constants: 0 3
[[vk::binding(0)]] StructuredBuffer<float> x;
[DerivativeOf(x)] [[vk::binding(1)]] RWStructuredBuffer<float> d_x;
[[vk::binding(2)]] RWStructuredBuffer<float> y;
[DerivativeOf(y)] [[vk::binding(3)]] RWStructuredBuffer<float> d_y;
[[vk::binding(7)]] cbuffer Sizes { uint stride, width; };
[numthreads(4, 2, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    uint i = (id.y * 8 + id.x) * stride;
    if (id.x < 8) y[i] = x[i] * x[i];
}
