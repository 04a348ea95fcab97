// Nested loops store a thread's matrix by rows, and then scale it by columns.
// groups: 1
// also: glsl
// lacks: old_y
[[vk::binding(0)]] StructuredBuffer<float> x;
[DerivativeOf(x)] [[vk::binding(1)]] RWStructuredBuffer<float> d_x;
[[vk::binding(2)]] RWStructuredBuffer<float> y;
[DerivativeOf(y)] [[vk::binding(3)]] RWStructuredBuffer<float> d_y;
[numthreads(8, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    uint width = x[0] < 2.0 ? 5u : 0u, start = 32u * id.x;
    for (uint r = 0u; r < 4u; r++)
        for (uint c = 0u; c < width; c++)
            y[start + r * width + c] = x[start + r] * x[start + 8u + c];
    for (uint c = 0u; c < width; c++)
        for (uint r = 0u; r < 4u; r++)
            y[start + r * width + c] = exp(y[start + r * width + c]);
}
