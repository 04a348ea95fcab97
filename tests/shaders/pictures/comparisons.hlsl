// A jump from each kind of condition, one of them in a helper, and one shape behind another that stays.
// picture: 0.11 -0.23 0.42 0.3
// also: glsl
bool inside(float2 p, float2 middle, float radius) { return dot(p - middle, p - middle) <= radius * radius; }

[Edges(pixel)]
float3 shade(float2 pixel, float4 a)
{
    float2 p = pixel / 32.0 - 1.0;
    float3 colour = p.y > a.w + 0.37 * p.x ? float3(0.2, 0.4, 0.9) : float3(0.5, 0.3 + 0.1 * p.x, 0.1);
    if (p.x + 0.3 * p.y > 0.33)
        return float3(0.6, 0.6, 0.6);
    if (inside(p, a.xy, a.z))
        colour = float3(1.0, 0.8 * a.z, p.y);
    return colour;
}

float4 f(float4 a, float4 b) { return float4(shade(b.xy, a), 0.0); }
