// Sphere tracing of a distance field, up to 64 steps.
// repeat: 8
[Differentiable]
float blend(float p, float q, float k)
{
    float h = saturate(0.5 + 0.5 * (q - p) / k);
    return lerp(q, p, h) - k * h * (1.0 - h);
}

[Differentiable]
float scene(float3 p, float4 shape)
{
    float ball = length(p - float3(shape.x, 0.0, 5.0)) - 0.5 - shape.y;
    float ring = length(float2(length(p.xy) - 1.0 - shape.z, p.z - 5.0)) - 0.3;
    return blend(blend(ball, ring, 1.0 + shape.w), 5.5 - p.z + 0.1 * sin(p.x + p.y), 1.5);
}

[Differentiable]
float4 f(float4 a, float4 b)
{
    float3 from = float3(b.zw - 0.5, 0.0), direction = normalize(float3(0.3 * (b.xy - 0.5), 1.0));
    float t = 0.0;
    [MaxIters(64)]
    for (int i = 0; i < 64; i++) {
        float d = scene(from + t * direction, a);
        t += 0.4 * d;
        if (d < 1e-5) break;
    }
    return float4(from + t * direction, t);
}
