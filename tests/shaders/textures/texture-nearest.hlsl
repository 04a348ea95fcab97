// Loads, one of them outside, and nearest samples, against the driver's.
// groups: 1
// input: texture width=8 height=4 levels=3 nearest mirror
// needs: dxc
[[vk::binding(0)]] Texture2D<float4> x;
[SamplerMode(nearest, mirror)] [[vk::binding(0)]] SamplerState blocky;
[DerivativeOf(x)] [[vk::binding(1)]] RWStructuredBuffer<float4> d_x;
[[vk::binding(2)]] RWStructuredBuffer<float4> y;
[DerivativeOf(y)] [[vk::binding(3)]] RWStructuredBuffer<float4> d_y;
[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    float2 uv = float2(0.0537, -0.0411) * id.x + float2(-1.207, 1.113);
    y[id.x] = x.SampleLevel(blocky, uv, 0.041 * id.x) * x.Load(int3(id.x % 4, id.x % 2, 1)) * x[uint2(id.x % 8, 3)];
}
