// The jumps of frac, fmod, a conversion and atan2 undo the slopes between them.
// picture: 0.13 0.71 0.35 0.12
// tolerance: 0.05
static const float shades[4] = {0.1, 0.9, 0.4, 0.7};

[Edges(pixel)]
float4 shade(float2 pixel, float4 a)
{
    float2 p = pixel / 32.0 - 1.0;
    float along = 0.83 * p.x + 0.317 * p.y + 3.0;
    return float4(frac(along + a.x), fmod(along, a.y) / a.y, shades[int(along + a.z) % 4],
                  0.3 * atan2(p.y - a.w + 0.31 * p.x, p.x - 0.3));
}

float4 f(float4 a, float4 b) { return shade(b.xy, a); }
