// groups: 1
// steps: 3
// breaches: 0 0
// stderr: breaches of 'y' are counted in 'y_marks', at binding 5
// also: glsl
[[vk::binding(0)]] StructuredBuffer<float> x;
[DerivativeOf(x)] [[vk::binding(1)]] RWStructuredBuffer<float> d_x;
[WriteOnce] [[vk::binding(2)]] RWStructuredBuffer<float> y;
[DerivativeOf(y)] [[vk::binding(3)]] RWStructuredBuffer<float> d_y;
[[vk::binding(4)]] StructuredBuffer<uint> clock;
[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    uint to = 64u * (clock[0] + 1u) + id.x;
    y[to] = x[id.x];
    y[to] *= y[64u * clock[0] + 63u - id.x];
}
