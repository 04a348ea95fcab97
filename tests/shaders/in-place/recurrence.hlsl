// Each trip reads the old value of its own element, and the final ones of those before it.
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
    uint count = x[0] < 2.0 ? 6u : 0u, row = 16u * id.x;
    for (uint r = 0u; r < count; r++) {
        float rest = y[row + r];
        for (uint c = 0u; c < r; c++)
            rest -= x[8u * r + c] * y[row + c];
        y[row + r] = rest * rest + 0.2;
    }
}
