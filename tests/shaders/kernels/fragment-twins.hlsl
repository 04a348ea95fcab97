// A pixel shader sends gradients to a texture's twin and a buffer's.
// compiles: frag
// needs: dxc
Texture2D<float4> albedo;
[DerivativeOf(albedo)] RWStructuredBuffer<float4> d_albedo;
[SamplerMode(trilinear, repeat)] SamplerState smooth;
StructuredBuffer<float> gain;
[DerivativeOf(gain)] RWStructuredBuffer<float> d_gain;
float4 shade(float2 uv) { return gain[0] * albedo.Sample(smooth, uv) * fwidth(uv.x); }
float4 main(float2 uv : TEXCOORD) : SV_Target
{
    DifferentialPair<float2> pair = diffPair(uv);
    return bwd_diff(shade)(pair, float4(1.0, 1.0, 1.0, 0.0)) + pair.d.xyxy;
}
