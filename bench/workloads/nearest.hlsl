// The nearest of 64 spheres that a ray hits.
// repeat: 8
[[vk::binding(2)]] StructuredBuffer<float> data;
[Differentiable]
float4 f(float4 a, float4 b)
{
    float3 from = float3(a.xy - 0.5, -4.0), along = normalize(float3(0.3 * (b.xy - 0.5), 1.0));
    float nearest = 100.0;
    float3 normal = float3(0.0, 0.0, 1.0);
    [MaxIters(64)]
    for (int i = 0; i < 64; i++) {
        float3 to = from - 4.0 * float3(data[4 * i], data[4 * i + 1], data[4 * i + 2]);
        float radius = 0.5 + 0.2 * a.z + a.w * 0.2 * data[4 * i + 3];
        float half_b = dot(to, along), square = half_b * half_b - dot(to, to) + radius * radius;
        if (square < 0.0) continue;
        float t = -half_b - sqrt(square);
        if (t > 0.0 && t < nearest) {
            nearest = t;
            normal = (to + t * along) / radius;
        }
    }
    return float4(normal * b.z, nearest * b.w);
}
