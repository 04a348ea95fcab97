// The indices repeat, and nothing is known of them: each load runs the earlier trips again.
// groups: 1
// saved: 5
// also: glsl
[[vk::binding(0)]] StructuredBuffer<float> x;
[DerivativeOf(x)] [[vk::binding(1)]] RWStructuredBuffer<float> d_x;
[[vk::binding(2)]] RWStructuredBuffer<float> y;
[DerivativeOf(y)] [[vk::binding(3)]] RWStructuredBuffer<float> d_y;
[Saved(y)] [[vk::binding(5)]] StructuredBuffer<float> old_y;
[numthreads(16, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    float weight = 1.0;
    for (uint k = 0u; k < 3u + id.x % 5u; k++) {
        uint at = 16u * id.x + (k * k + id.x) % 4u;
        weight *= 0.5 + x[16u * id.x + k];
        y[at] = sin(y[at] + weight);
    }
}
