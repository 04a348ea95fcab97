// Neighbours add to each other's elements, some of them behind conditions, in groups that cut the rows.
// groups: 2 3
// also: glsl
// lacks: AllEqual
// lacks: take_from
// lacks: atomicExchange
[[vk::binding(0)]] StructuredBuffer<float> x;
[DerivativeOf(x)] [[vk::binding(1)]] RWStructuredBuffer<float> d_x;
[[vk::binding(2)]] RWStructuredBuffer<float> y;
[DerivativeOf(y)] [[vk::binding(3)]] RWStructuredBuffer<float> d_y;
[numthreads(6, 4, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    if (id.x >= 12u) return;
    if (id.x == 4u && id.y % 2u == 0u) return;
    uint i = 16u * (id.y + 1u) + id.x + 2u;
    float sum = x[i - 2u] * x[i - 1u] + sin(x[i]) * x[i + 1u] + x[i - 16u] * x[i + 16u];
    if (id.x % 3u == 0u) sum += x[i + 2u] * x[i];
    y[i] = sum;
}
