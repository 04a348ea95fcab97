// Four materials behind an interface, chosen anew for each of 16 lights.
// repeat: 16
// plain: switched.hlsl
[[vk::binding(2)]] StructuredBuffer<float> data;

interface IMaterial : IDifferentiable
{
    [Differentiable] float3 shade(float3 n, float3 light);
};

struct Matte : IMaterial
{
    float3 albedo;
    [Differentiable] float3 shade(float3 n, float3 light)
    {
        return albedo * dot(n, light) * 0.3183;
    }
};

struct Metal : IMaterial
{
    float3 tint;
    float alpha;
    [Differentiable] float3 shade(float3 n, float3 light)
    {
        float3 middle = normalize(light + float3(0.0, 0.0, 1.0));
        float nh = dot(n, middle), t = nh * nh * (alpha * alpha - 1.0) + 1.0, edge = 1.0 - middle.z;
        return (tint + (1.0 - tint) * edge * edge * edge) * alpha * alpha / (12.0 * t * t);
    }
};

struct Cloth : IMaterial
{
    float3 dye;
    float sheen;
    [Differentiable] float3 shade(float3 n, float3 light)
    {
        float grazing = 1.0 - dot(n, light) * dot(n, light);
        return dye * (0.2 + sheen * pow(grazing + 0.01, 1.0 + sheen));
    }
};

struct Film : IMaterial
{
    float thickness, strength;
    [Differentiable] float3 shade(float3 n, float3 light)
    {
        float phase = 20.0 * thickness * dot(n, light);
        return strength * (0.5 + 0.5 * cos(phase * float3(1.0, 1.2, 1.5)));
    }
};

[Differentiable]
IMaterial material_of(uint kind, float4 a, float z)
{
    Matte matte = {a.xyz};
    Metal metal = {a.xyz, 0.3 + a.w * 0.6};
    Cloth cloth = {a.zyx, a.w * z};
    Film film = {a.x + z, a.w};
    switch (kind) {
    case 0: return matte;
    case 1: return metal;
    case 2: return cloth;
    default: return film;
    }
}

[Differentiable]
float4 f(float4 a, float4 b)
{
    float3 n = normalize(float3(b.xy - 0.5, 2.0)), sum = float3(0.0, 0.0, 0.0);
    int count = data[0] < 1.0 ? 16 : 0;
    [MaxIters(16)]
    for (int i = 0; i < count; i++) {
        float3 light = normalize(float3(data[4 * i], data[4 * i + 1], 1.0));
        uint kind = (uint(i) + uint(b.w * 4.0)) % 4;
        sum += material_of(kind, a, b.z).shade(n, light);
    }
    return float4(sum / (1.0 + sum), sum.y);
}
