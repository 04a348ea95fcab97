// The coordinates come from texels, so their gradients are judged too.
// groups: 1
// input: texture width=6 height=5 bilinear repeat
[[vk::binding(0)]] Texture2D<float4> x;
[SamplerMode(bilinear, repeat)] [[vk::binding(0)]] SamplerState smooth;
[DerivativeOf(x)] [[vk::binding(1)]] RWStructuredBuffer<float4> d_x;
[[vk::binding(2)]] RWStructuredBuffer<float4> y;
[DerivativeOf(y)] [[vk::binding(3)]] RWStructuredBuffer<float4> d_y;
[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    float2 uv = 0.3 * x.Load(int3(id.x % 6, id.x % 5, 0)).xy + float2(0.053, -0.041) * float(id.x) - 1.0;
    y[id.x] = x.SampleLevel(smooth, uv, 0.0);
}
