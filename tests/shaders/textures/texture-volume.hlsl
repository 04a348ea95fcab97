// groups: 1
// input: texture width=4 height=3 depth=4 levels=2 trilinear clamp
// needs: dxc
// flags: --wrt x,y
// twins: 3 4
// stderr: at binding 4
[[vk::binding(0)]] Texture3D<float4> x;
[SamplerMode(trilinear, clamp)] [[vk::binding(0)]] SamplerState smooth;
[[vk::binding(2)]] RWStructuredBuffer<float4> y;
[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    float4 guide = x.Load(int4(id.x % 4, id.x % 3, id.x / 16, 0));
    y[id.x] = x.SampleLevel(smooth, 0.3 * guide.xyz + float3(id.x % 5, id.x % 7, id.x % 6) * 0.17 - 0.15, guide.w);
}
