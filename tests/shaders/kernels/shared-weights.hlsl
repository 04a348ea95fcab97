// Sums wait in the lanes: through a loop whose length is no multiple of the wave, with some lanes gone, and in a helper
// whose lanes agree on one call and not on the other.
// groups: 2
// also: glsl
[[vk::binding(0)]] StructuredBuffer<float> x;
[DerivativeOf(x)] [[vk::binding(1)]] RWStructuredBuffer<float> d_x;
[[vk::binding(2)]] RWStructuredBuffer<float> y;
[DerivativeOf(y)] [[vk::binding(3)]] RWStructuredBuffer<float> d_y;
float layer(uint first, uint count, float t)
{
    float sum = 0.0;
    for (uint k = 0u; k < count; k++)
        sum += x[first + k] * sin(t * float(k) + x[first + k + 1u]);
    return sum;
}
[numthreads(32, 1, 1)]
void main(uint3 id : SV_DispatchThreadID, uint3 group_id : SV_GroupID)
{
    if (id.x % 5u == 1u) return;
    float t = 0.01 * float(id.x), v = 0.0;
    for (uint k = 0u; k < 19u; k++)
        v = 0.8 * v + x[32u * group_id.x + k] * t;
    y[id.x] = v + layer(64u, 11u, t) + layer(80u + id.x % 3u, 5u, t) + layer(100u, 4u + id.x % 2u, t);
}
