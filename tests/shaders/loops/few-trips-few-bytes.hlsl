// The comment's example has no more trips than the loop can make.
// flags: --budget 16
// contains: each of 4 trips
// also: glsl
float4 f(float4 a, float4 b)
{
    for (int i = 0; i < 4; i++) {
        float sides[2] = {0.5, sin(a.w)};
        a = sin(a.yzwx * b) + sides[int(b.x > 0.0)];
        if (b.y > 0.3 * float(i)) break;
    }
    return a;
}
