// The second loop overwrites what the first one's backward sweep starts from, and either may be skipped.
// also: glsl
float4 f(float4 a, float4 b)
{
    float4 scale = b;
    if (a.x > 0.3)
        for (int i = 0; i < 30 + int(3.0 * b.x); i++)
            a += 0.02 * sin(a.yzwx) * scale;
    float4 middle = a;
    for (int j = 0; j < int(4.0 * b.y) * 9; j++) {
        scale *= 1.0 - 0.01 * a;
        a -= 0.02 * a * scale.wzyx;
    }
    return a * middle + scale;
}
