// Lanes on the same trip have the same counter, even where others have left the loop.
// groups: 1
// also: glsl
// lacks: AllEqual(index
[[vk::binding(0)]] StructuredBuffer<float> x;
[DerivativeOf(x)] [[vk::binding(1)]] RWStructuredBuffer<float> d_x;
[[vk::binding(2)]] RWStructuredBuffer<float> y;
[DerivativeOf(y)] [[vk::binding(3)]] RWStructuredBuffer<float> d_y;
uint spread(uint k) { return k > 1u ? 2u * k : k; }
[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    float sum = 0.0;
    for (uint k = 0u; k < 1u + id.x % 5u; k++) sum += sin(x[id.x] * x[64u + spread(k)]);
    y[id.x] = sum;
}
