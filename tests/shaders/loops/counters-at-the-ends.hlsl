// A counter wraps, another crosses the top of an int, and a NaN makes min give its larger operand.
// also: glsl
float4 f(float4 a, float4 b)
{
    uint none = uint(b.x);
    int trips = 0;
    for (uint i = 0xfffffffeu; i <= 0xffffffffu - none; i++) {
        a = sin(a.yzwx * b) + float(i % 4u);
        if (++trips > 5) break;
    }
    for (uint j = 0x7ffffffdu + none; j < 0x80000004u; j += 3u) a = sin(a.wxyz * b) + float(j % 8u);
    for (int k = 0; k < int(min(frac(sqrt(b.y - 2.0)), 6.0)); k++) a = sin(a.yzwx * b);
    return a;
}
