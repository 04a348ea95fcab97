// Text that no derivative touches stays as it is, odd layout and all.
// compiles: frag
// contains: #define   BUMP( x )   (0.25*(x))   /* kept */
// contains: Texture2D<float4>   albedo;
// lacks: bwd_diff
#define   BUMP( x )   (0.25*(x))   /* kept */
Texture2D<float4>   albedo;
SamplerState linear_sampler;

float height(float2 uv) { return BUMP(sin(8.0 * uv.x) * uv.y); }

float4 main(float2 uv : TEXCOORD0) : SV_Target
{
    DifferentialPair<float2> slope = diffPair(uv);
    bwd_diff(height)(slope, 1.0);
    return albedo.Sample(linear_sampler, uv + slope.d);
}
