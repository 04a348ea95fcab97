// The direction shares its struct with a colour that varies, in and out of helpers. It needs no rule for the lookup.
// compiles: comp
// flags: --bwd main --wrt tint
// stderr: the twin of 'tint'
TextureCube<float3> sky;
SamplerState state;
StructuredBuffer<float3> tint, normals;
RWStructuredBuffer<float3> y;
struct Material { float3 colour; float gloss; };
struct Surface { float3 normal; Material material; };

Surface surface_at(float3 colour, float3 normal)
{
    Surface surface = {normalize(normal), {colour * colour, 2.0}};
    return surface;
}

float3 shade(Surface surface) { return surface.material.colour * sky.SampleLevel(state, surface.normal, surface.material.gloss); }

[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID) { y[id.x] = shade(surface_at(tint[id.x], normals[id.x])); }
