// For a function, a cbuffer's name stands for each of its floats.
// flags: --bwd shade --wrt Material
// compiles: frag
// contains: shade_bwd(float2 uv, inout float3 d_albedo, inout float d_gloss, float4 d_result)
cbuffer Material { float3 albedo; uint flags; float gloss; };

float4 shade(float2 uv) { return float4(albedo * uv.x, pow(uv.y, gloss)); }

float4 main(float2 uv : TEXCOORD0) : SV_Target { return shade(uv); }
