// A name overrides the attribute, and `*` gives way to both. The sampler reaches its lookup through a helper.
// groups: 1
// input: texture width=6 height=5 bilinear mirror
// flags: --sampler '*=nearest,clamp' --sampler smooth=bilinear,border --sampler smooth=bilinear,mirror
[[vk::binding(0)]] Texture2D<float4> x;
[SamplerMode(nearest, repeat)] [[vk::binding(0)]] SamplerState smooth;
[DerivativeOf(x)] [[vk::binding(1)]] RWStructuredBuffer<float4> d_x;
[[vk::binding(2)]] RWStructuredBuffer<float4> y;
[DerivativeOf(y)] [[vk::binding(3)]] RWStructuredBuffer<float4> d_y;
float4 look_up(SamplerState how, float2 uv) { return x.SampleLevel(how, uv, 0.0); }
[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    y[id.x] = look_up(smooth, 0.3 * x.Load(int3(id.x % 6, id.x % 5, 0)).xy + float2(0.053, -0.041) * float(id.x) - 1.0);
}
