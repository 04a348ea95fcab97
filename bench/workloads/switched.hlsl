// The work of materials.hlsl, written with a switch.
// repeat: 16
[[vk::binding(2)]] StructuredBuffer<float> data;

[Differentiable]
float3 matte(float3 albedo, float3 n, float3 light)
{
    return albedo * dot(n, light) * 0.3183;
}

[Differentiable]
float3 metal(float3 tint, float alpha, float3 n, float3 light)
{
    float3 middle = normalize(light + float3(0.0, 0.0, 1.0));
    float nh = dot(n, middle), t = nh * nh * (alpha * alpha - 1.0) + 1.0, edge = 1.0 - middle.z;
    return (tint + (1.0 - tint) * edge * edge * edge) * alpha * alpha / (12.0 * t * t);
}

[Differentiable]
float3 cloth(float3 dye, float sheen, float3 n, float3 light)
{
    float grazing = 1.0 - dot(n, light) * dot(n, light);
    return dye * (0.2 + sheen * pow(grazing + 0.01, 1.0 + sheen));
}

[Differentiable]
float3 film(float thickness, float strength, float3 n, float3 light)
{
    float phase = 20.0 * thickness * dot(n, light);
    return strength * (0.5 + 0.5 * cos(phase * float3(1.0, 1.2, 1.5)));
}

[Differentiable]
float3 shade(uint kind, float4 a, float z, float3 n, float3 light)
{
    switch (kind) {
    case 0: return matte(a.xyz, n, light);
    case 1: return metal(a.xyz, 0.3 + a.w * 0.6, n, light);
    case 2: return cloth(a.zyx, a.w * z, n, light);
    default: return film(a.x + z, a.w, n, light);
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
        sum += shade(kind, a, b.z, n, light);
    }
    return float4(sum / (1.0 + sum), sum.y);
}
