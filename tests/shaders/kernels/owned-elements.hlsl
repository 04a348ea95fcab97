// Each thread has two elements of its own, so it simply adds to them. The rest of d_y stays.
// groups: 1
// also: glsl
// lacks: add_to
// lacks: atomic
[[vk::binding(0)]] StructuredBuffer<float> x;
[DerivativeOf(x)] [[vk::binding(1)]] RWStructuredBuffer<float> d_x;
[[vk::binding(2)]] RWStructuredBuffer<float> y;
[DerivativeOf(y)] [[vk::binding(3)]] RWStructuredBuffer<float> d_y;
[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    for (uint k = 0u; k < 2u; k++)
        y[2u * id.x + k] += sin(x[2u * id.x + k]) * x[2u * id.x];
}
