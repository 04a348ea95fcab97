// Gradients that only some lanes have are summed after their branch: at an index that only those know, on both sides of
// a branch, and in a helper whose lanes disagree on the address.
// groups: 2
// also: glsl
// input: count=64
// contains: offered_index
[[vk::binding(0)]] StructuredBuffer<float> x;
[DerivativeOf(x)] [[vk::binding(1)]] RWStructuredBuffer<float> d_x;
[[vk::binding(2)]] RWStructuredBuffer<float> y;
[DerivativeOf(y)] [[vk::binding(3)]] RWStructuredBuffer<float> d_y;
float blend(uint first, uint own)
{
    float light = 1.0, sum = 0.0;
    for (uint k = 0u; k < 21u; k++) {
        if (k == own % 23u) break;
        if ((k + own / 4u) % 3u == 0u) continue;
        sum += light * x[first + k];
        light *= 1.0 - 0.1 * x[first + 20u - k];
    }
    return sum;
}
[numthreads(32, 1, 1)]
void main(uint3 id : SV_DispatchThreadID, uint3 group_id : SV_GroupID)
{
    if (id.x % 7u == 1u) return;
    float v = 0.0;
    for (uint k = 0u; k < 19u + group_id.x; k++) {
        if (k % 5u == 4u) continue;
        if ((id.x + k) % 4u == 0u) v += x[3u * k] * sin(v);
        else if (id.x > 2u * k) v = 0.8 * v + x[k + 1u];
    }
    y[id.x] = v + blend(10u, id.x) + blend(30u + id.x % 3u, id.x + 5u);
}
