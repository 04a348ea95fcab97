// Without -enable-16bit-types a half is a float, so a number past 65,504 is neither the worst candidate nor infinite.
// contains: only the trips that tie
// contains: finite_part
// at: 1 2 3 4 5 6 7 8 => 0 1 0 0 7 0 5 0
float4 f(float4 a, float4 b)
{
    half least = 1e9;
    for (int i = 0; i < 4; i++) least = min(least, half(a[i] * 1e5 - (i == 1 ? 1.3e5 : 0.0)));
    half2x2 m = half2x2(b.x * 1e5, 0.0, sqrt(b.y - 7.0), 0.0);
    half2 both = mul(m, half2(b.zw));
    return float4(least * 1e-5, 1e-5 * max(both, 0.0), 0.0);
}
