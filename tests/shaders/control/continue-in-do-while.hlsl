// `continue` goes to the condition, not to the top.
// also: glsl
float4 f(float4 a, float4 b)
{
    float2 p = a.xy;
    int i = 0;
    do {
        p.x += 0.2 * cos(p.y) * b.x;
        if (i % 2 == 0)
            continue;
        p.y *= 1.0 + 0.1 * p.x * b.y;
        if (p.y > 1.0)
            break;
        p += 0.05 * a.zw;
    } while (++i < 2 + int(8.0 * b.w));
    return float4(p, p.yx * p.x * b.z);
}
