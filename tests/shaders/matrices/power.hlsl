// A loop carries a matrix, and a row is chosen at run time.
float4 f(float4 a, float4 b)
{
    float2x2 step = float2x2(1.0, 0.0, 0.0, 1.0) + 0.05 * float2x2(a.x, -a.y, a.z, -a.w);
    float2x2 total = float2x2(b.xy, b.zw);
    int count = 10 + 5 * int(4.0 * b.x);
    for (int i = 0; i < count; i++) {
        total = mul(total, step);
        total[i % 2] *= 0.98;
    }
    return float4(total[int(2.0 * b.y)], mul(total, a.xy));
}
