// Each tape is as long as the most trips that its loop can make, and the inputs reach that.
// contains: a tape of at most 7 trips
// contains: a tape of at most 6 trips
// contains: a tape of at most 33 trips
// lacks: checkpoint
// also: glsl
// flags: --budget 8192
float4 f(float4 a, float4 b)
{
    for (int s = b.x > 0.5 ? 63 : 32; s > 0; s >>= 1) a = sin(a.yzwx + b * float(s) * 0.02);
    for (int t = 1; t <= 16; t *= 2) a = a * 0.9 + 0.2 * cos(a.wxyz * b + float(t));
    for (uint u = b.y > 0.5 ? 0xffffffffu : 9u; u != 0u; u /= 2u) a += 0.02 * sin(a.zwxy * b);
    return a;
}
