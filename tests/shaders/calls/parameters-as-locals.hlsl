// A callee overwrites its `in` parameters, which the caller goes on using.
// also: glsl
float3 fold(float3 p, float scale, int times)
{
    while (times-- > 0) {
        p = sin(p.yzx * scale) + p;
        scale *= 0.7;
    }
    return p * scale;
}

float4 f(float4 a, float4 b)
{
    int times = 1 + int(4.0 * b.w);
    float3 once = fold(a.xyz, a.w, times);
    a.xy = fold(b.xyz, a.w, times).zx * a.yx;
    return float4(once * a.xyz, a.w * float(times));
}
