// flags: --bwd main
// stderr: --sampler unknown=bilinear,clamp or [SamplerMode(bilinear, clamp)]
Texture2D<float> x;
[DerivativeOf(x)] RWStructuredBuffer<float> d_x;
SamplerState unknown;
[[vk::binding(2)]] RWStructuredBuffer<float> y;
[DerivativeOf(y)] [[vk::binding(3)]] RWStructuredBuffer<float> d_y;
[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    y[id.x] = x.SampleLevel(unknown, float2(0.1, 0.2), 0.0); // <- error: sampler 'unknown'
}
