// Vectors of choices, and a sine that is cut by each way of rounding.
// flags: --edges shade:pixel
// picture: 0.13 0.21 0.35 0.52
// also: glsl
float4 shade(float2 pixel, float4 a)
{
    float2 p = pixel / 32.0 - 1.0, turned = float2(0.8 * p.x + 0.6 * p.y, 0.8 * p.y - 0.6 * p.x);
    float2 box = step(abs(turned - a.xy), a.zw);
    float wave = 1.3 * sin(2.0 * turned.x + a.x) + turned.y * a.z + a.w;
    return float4(box.x * box.y, float(sign(turned.y - a.y * turned.x * turned.x - a.w)), floor(wave) + 0.5 * ceil(wave + 0.3),
                  round(wave) + trunc(wave + 0.2));
}

float4 f(float4 a, float4 b) { return shade(b.xy, a); }
