// Indices that look alike in every lane, but come from a parameter, or from a counter that starts at one.
// groups: 1
// also: glsl
// contains: AllEqual
[[vk::binding(0)]] StructuredBuffer<float> x;
[DerivativeOf(x)] [[vk::binding(1)]] RWStructuredBuffer<float> d_x;
[[vk::binding(2)]] RWStructuredBuffer<float> y;
[DerivativeOf(y)] [[vk::binding(3)]] RWStructuredBuffer<float> d_y;
float at(uint k) { return sin(x[k]); }
float from(uint first)
{
    float sum = 0.0;
    for (uint k = first; k < 6u; k++) sum += sin(x[64u + k]);
    return sum;
}
[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    y[id.x] = from(id.x % 3u) + from(id.x % 5u) + at(id.x % 7u);
}
