// A lookup's last argument may be an output, and a cube has no offset before its least level.
// flags: --fwd shade
// compiles: frag
// needs: dxc
// route: none
// contains: float(status
TextureCube sky;
SamplerState smooth;
float4 shade(float4 tint, no_diff float3 direction)
{
    uint status = 0;
    float4 colour = sky.Sample(smooth, direction, 1.5, status);
    return tint * colour * status;
}
float4 main(float3 direction : DIRECTION) : SV_Target
{
    float4 d_result;
    return shade_fwd(1, 1, direction, d_result) + d_result;
}
