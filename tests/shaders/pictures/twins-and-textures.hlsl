// Edges move with a buffer, a uniform and a texture. The search has no neighbours for a level or for fwidth.
// flags: --bwd shade --wrt discs,mask,threshold --sampler *=bilinear,clamp
// compiles: frag
// stderr: the twin of
// contains: SampleLevel(
// contains: is_centre
// contains: inout float d_threshold
[[vk::binding(0)]] StructuredBuffer<float3> discs;
[[vk::binding(1)]] Texture2D<float4> mask;
[[vk::binding(2)]] Texture2D<float4> paper;
[[vk::binding(3)]] SamplerState smooth;
[[vk::binding(4)]] cbuffer Look { float threshold; };

[Edges(pixel)]
float4 shade(float2 pixel)
{
    float4 colour = paper.SampleBias(smooth, pixel / 256.0, 0.5, int2(1, 0));
    for (int i = 0; i < 3; i++)
        if (distance(pixel, discs[i].xy) < discs[i].z)
            colour *= 0.5;
    float line_width = fwidth(pixel.y);
    return mask.Sample(smooth, pixel / 256.0).a > threshold ? colour * smoothstep(0.0, line_width, pixel.y - 9.0) : 0.0;
}

float4 main(float4 position : SV_Position) : SV_Target { return shade(position.xy); }
