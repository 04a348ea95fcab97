// Front-to-back blending of up to 256 Gaussians on one pixel.
// repeat: 2
[[vk::binding(2)]] StructuredBuffer<float> data;
[Differentiable]
float4 f(float4 a, float4 b)
{
    float3 color = float3(0.0, 0.0, 0.0);
    float through = 1.0;
    int count = data[0] < 1.0 ? 256 : 0;
    [MaxIters(256)]
    for (int i = 0; i < count; i++) {
        float2 d = a.xy - 0.5 - 2.0 * float2(data[8 * i], data[8 * i + 1]);
        float3 conic = float3(6.0 + data[8 * i + 2], data[8 * i + 3], 6.0 + data[8 * i + 4]) * (0.5 + a.z);
        float power = -0.5 * (conic.x * d.x * d.x + conic.z * d.y * d.y) - conic.y * d.x * d.y;
        float alpha = min(0.99, 0.1 * a.w * exp(power));
        color += through * alpha * (b.xyz + b.w * float3(data[8 * i + 5], data[8 * i + 6], data[8 * i + 7]));
        through *= 1.0 - alpha;
        if (through < 1e-4) break;
    }
    return float4(color, through);
}
