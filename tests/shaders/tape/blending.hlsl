// Lanes skip some layers and leave at different trips, in a dispatch of two dimensions with some threads gone.
// flags: --tape
// groups: 2 2
// also: glsl
// input: count=64
// tape: 4 150
// contains: wave_start
[[vk::binding(0)]] StructuredBuffer<float> x;
[DerivativeOf(x)] [[vk::binding(1)]] RWStructuredBuffer<float> d_x;
[[vk::binding(2)]] RWStructuredBuffer<float> y;
[DerivativeOf(y)] [[vk::binding(3)]] RWStructuredBuffer<float> d_y;
[numthreads(8, 4, 1)]
void main(uint3 id : SV_DispatchThreadID, uint3 group_id : SV_GroupID)
{
    if (id.x >= 15u) return;
    uint own = 16u * id.y + id.x;
    float light = 1.0, colour = 0.0;
    for (uint i = group_id.x; i < 150u + 60u * group_id.y; i++) {
        if ((i + own / 3u) % 7u < 2u) continue;
        float alpha = 0.03 * x[i % 31u] * cos(0.01 * float(own));
        if (i == 2u * own) break;
        colour += light * alpha * x[32u + i % 29u];
        light *= 1.0 - alpha;
    }
    y[own] = colour;
}
