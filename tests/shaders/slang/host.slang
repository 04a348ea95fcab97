// The numbers are those of slangc's SPIR-V.
// compiles: frag
// needs: dxc
// contains: [[vk::binding(1)]] Texture2DMS<float4> first;
// contains: [[vk::binding(2)]] SamplerState sampler_;
// contains: [[vk::binding(3)]] Texture2D<float2> layers[2];
// contains: [[vk::binding(3)]] SamplerState layers_sampler[2];
// contains: [[vk::binding(4)]] SamplerComparisonState near_sampler;
// contains: [[vk::binding(5)]] Texture2D<float> far;
// contains: [[vk::binding(6)]] Texture2D extra;
// contains: [[vk::offset(16)]] float3 tint;
// contains: float weights[count] : LOCATION2, depth : LOCATION4;
// contains: float4 glow : SV_Target1;
// contains: Targets main(Inputs inputs, float fog : LOCATION6)
Texture2DMS first;
SamplerState sampler;
Sampler2D<float2> layers[2];
Sampler2DShadow near, far;
uniform float exposure;
static constexpr int count = 2;

struct Inputs {
    float3 normal;
    float2 uv : TEXCOORD5;
    float weights[count], depth;
    nointerpolation int layer;
}

struct Targets {
    float4 colour;
    float4 glow;
}

[[shader("fragment")]]
Targets main(Inputs inputs, uniform float scale, float fog, uniform float3 tint,
             Texture2D extra)
{
    scale *= exposure;
    Sampler2D<float2> layer = layers[nonuniformEXT(inputs.layer)];
    Targets targets;
    targets.colour = layer.Sample(inputs.uv * scale).xyxy + extra.Sample(sampler, tint.xy) + first.Load(int2(1, 2), 0);
    targets.glow = near.SampleCmp(inputs.uv, inputs.depth) * far.SampleCmp(inputs.uv, inputs.weights[1]) * fog;
    targets.glow += float4(-0.5) * inputs.weights.getCount();
    return targets;
}
