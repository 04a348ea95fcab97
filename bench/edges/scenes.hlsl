// Two scenes of 256 by 256 pixels. SAMPLES above 1 draws each pixel's true mean.
[[vk::binding(0)]] StructuredBuffer<float> shape;
[[vk::binding(1)]] RWStructuredBuffer<float> picture;

float flat_shapes(float2 pixel, float4 a)
{
    float2 p = pixel / 128.0 - 1.0;
    float colour = 0.15 + 0.05 * p.y;
    if (distance(p, a.xy) < a.z)
        colour = 0.8 + 0.3 * dot(p - a.xy, p - a.xy) / a.z;
    if (abs(0.94 * p.x + 0.34 * p.y - 0.45) < a.w && p.y < 0.3)
        colour = 1.5 * a.w;
    return colour;
}

float ray_marcher(float2 pixel, float4 a)
{
    float3 ray = normalize(float3(pixel / 128.0 - 1.0, 2.0)), middle = float3(a.xy, 2.0);
    float t = 0.0;
    for (int i = 0; i < 64 && t < 10.0; i++) {
        float gap = distance(t * ray, middle) - a.z;
        if (gap < 0.001)
            return 0.6 + a.w * dot(normalize(t * ray - middle), float3(0.8, 0.3, -0.5));
        t += gap;
    }
    return 0.1;
}

[numthreads(8, 8, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    if (id.x >= 256)
        return;
    float4 a = float4(shape[0], shape[1], shape[2], shape[3]);
#if SAMPLES > 1
    float sum = 0.0;
    for (int s = 0; s < SAMPLES; s++)
        sum += SCENE(id.xy + float2((s + 0.5) / SAMPLES, frac(0.618034 * s)), a);
    picture[256 * id.y + id.x] = sum / SAMPLES;
#else
    picture[256 * id.y + id.x] = SCENE(id.xy + 0.5, a);
#endif
}
