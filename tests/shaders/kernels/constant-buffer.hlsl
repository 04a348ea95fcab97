// groups: 1
// input: uniforms count=16
[[vk::binding(0)]] cbuffer Material { float4 tint; float4 lobes[2]; float2 scale; float bias; int unused; };
struct MaterialGradient { float4 tint; float4 lobes[2]; float2 scale; float bias; };
[DerivativeOf(Material)] [[vk::binding(1)]] RWStructuredBuffer<MaterialGradient> d_material;
[[vk::binding(2)]] RWStructuredBuffer<float4> y;
[DerivativeOf(y)] [[vk::binding(3)]] RWStructuredBuffer<float4> d_y;
float4 shade(float t) { return tint * sin(t * scale.x + bias); }
[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    y[id.x] = shade(float(id.x) * 0.02) * lobes[id.x % 2] + scale.y;
}
