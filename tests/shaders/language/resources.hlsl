// What comes from textures, buffers and constant buffers is constant, however it is fetched.
// flags: --fwd shade --bwd shade
// compiles: frag
// needs: dxc
struct Material { float3 tint; uint layer; };
cbuffer Frame : register(b0) { float4x4 view; float time; };
ConstantBuffer<Material> material : register(b1);
Texture2D<float4> albedo : register(t2);
Texture2DArray<float> heights : register(t3);
ByteAddressBuffer raw : register(t4);
StructuredBuffer<Material> materials : register(t5);
SamplerState smooth : register(s6);

float3 tap(Texture2D<float4> image, SamplerState state, float2 uv) { return image.SampleLevel(state, uv, 0).rgb; }

float3 shade(float3 p, no_diff float2 uv)
{
    uint width, height;
    albedo.GetDimensions(width, height);
    clip(p.z);
    float3 color = albedo.Sample(smooth, uv).rgb + tap(albedo, smooth, uv) + albedo[uint2(1, 1)].rgb / width;
    color *= heights.Load(int4(0, 0, material.layer, 0)) + asfloat(raw.Load3(16)) + raw.Load<float>(4) * ddx(uv.x);
    return mul((float3x3)view, p * color) * materials.Load(1).tint * materials[2].tint * time;
}

float4 main(float2 uv : TEXCOORD0) : SV_Target { return float4(shade(uv.xyy, uv), 1); }
