// Emission and absorption along a ray through a grid, 128 steps.
// repeat: 2
[[vk::binding(2)]] StructuredBuffer<float> data;
[Differentiable]
float density(float3 p)
{
    int3 cell = int3(p);
    float3 w = p - float3(cell);
    w = w * w * (3.0 - 2.0 * w);
    int at = cell.x + 16 * cell.y + 256 * cell.z;
    float near = lerp(lerp(data[at], data[at + 1], w.x), lerp(data[at + 16], data[at + 17], w.x), w.y);
    float far = lerp(lerp(data[at + 256], data[at + 257], w.x), lerp(data[at + 272], data[at + 273], w.x), w.y);
    return 0.5 + lerp(near, far, w.z);
}

[Differentiable]
float4 f(float4 a, float4 b)
{
    float3 p = float3(2.0 * a.xy + 1.0, 0.5), step_ = normalize(float3(a.zw, 2.0)) * 0.08;
    float3 color = float3(0.0, 0.0, 0.0);
    float through = 1.0;
    [MaxIters(128)]
    for (int i = 0; i < 128; i++) {
        float d = density(p), alpha = 1.0 - exp(-0.05 * b.w * d);
        color += through * alpha * b.xyz * (1.0 + d);
        through *= 1.0 - alpha;
        p += step_;
    }
    return float4(color, through);
}
