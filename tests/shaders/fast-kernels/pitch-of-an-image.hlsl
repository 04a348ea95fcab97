// A test needs no size of the dispatch where conditions bound the coordinates.
// groups: 2 2
// constants: 7 9
// contains: has_own_elements()
[[vk::binding(0)]] StructuredBuffer<float> x;
[DerivativeOf(x)] [[vk::binding(1)]] RWStructuredBuffer<float> d_x;
[[vk::binding(2)]] RWStructuredBuffer<float> y;
[DerivativeOf(y)] [[vk::binding(3)]] RWStructuredBuffer<float> d_y;
[[vk::binding(7)]] cbuffer Sizes { uint width; uint pitch; };
[numthreads(4, 4, 1)]
void main(uint2 id : SV_DispatchThreadID)
{
    if (id.x >= width) return;
    y[id.y * pitch + id.x] = exp(x[id.y * pitch + id.x]);
}
