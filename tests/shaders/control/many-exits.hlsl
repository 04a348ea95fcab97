// A backward derivative cuts a long chain of exits into pieces, which hand on what later ones need.
// contains: if (running)
// also: glsl
#define EXIT(at, kept) if (x < at) return y * kept + s; y = 0.9 * y + sin(x * kept); s *= 0.8 + 0.1 * y;

float ladder(float x, float y, inout float s)
{
    EXIT(0.05, y)
    float early = x * y;
    EXIT(0.1, early) EXIT(0.15, y) EXIT(0.2, x) EXIT(0.25, y) EXIT(0.3, x) EXIT(0.35, y) EXIT(0.4, x)
    float2 middle = float2(y, s);
    EXIT(0.45, y) EXIT(0.5, early) EXIT(0.55, y) EXIT(0.6, x) EXIT(0.65, middle.x) EXIT(0.7, x) EXIT(0.72, y)
    EXIT(0.74, x) EXIT(0.76, y) EXIT(0.78, middle.y) EXIT(0.8, early)
    return y * early;
}

#define SKIP(at) if (c.x < at) continue; c.y = sin(c.y + c.z); if (c.x < at + 0.05) break; c.z *= 1.0 + c.y * c.x;

float4 f(float4 a, float4 b)
{
    float s = a.z, first = ladder(a.x, a.y, s);
    float3 c = b.xyz;
    for (int i = 0; i < 2; i++) {
        SKIP(0.1) SKIP(0.25) SKIP(0.4) SKIP(0.55) SKIP(0.7) SKIP(0.8)
    }
    return float4(first, s, c.yz);
}
