// A ray marcher that keeps the nearest shape in a global, over a floor with a hard shadow.
// picture: 0.13 0.07 0.55 0.3
// tolerance: 0.06
static float albedo = 0.0;
static float coverage = 0.0;

float scene(float3 p, float4 a)
{
    float ball = length(p - float3(a.xy, 3.0)) - a.z, ground = p.y + 0.7, nearest = min(ball, ground);
    albedo = nearest == ball ? 0.9 : 0.5;
    return nearest;
}

[Edges(pixel)]
float shade(float2 pixel, float4 a)
{
    float3 ray = normalize(float3(pixel / 32.0 - 1.0, 2.0) - float3(0.0, 0.3, 0.0));
    float t = 1.0;
    coverage = 0.0;
    for (int i = 0; i < 96; i++) {
        float gap = scene(t * ray, a);
        if (gap < 0.004 || t > 6.0)
            break;
        t += gap;
    }
    if (t > 6.0)
        return 0.1;
    coverage = albedo;
    float3 to_ball = float3(a.xy, 3.0) - t * ray, light = normalize(float3(a.w, 1.0, 0.2));
    return albedo < 0.7 && length(cross(to_ball, light)) < a.z ? 0.05 : albedo;
}

float4 f(float4 a, float4 b)
{
    float colour = shade(b.xy, a);
    return float4(colour, coverage, 0.0, 0.0);
}
