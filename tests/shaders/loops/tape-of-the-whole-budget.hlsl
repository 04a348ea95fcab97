// No other loop needs memory, so this one's tape may take more than three quarters of it.
// contains: a tape of at most 28 trips
float4 f(float4 a, float4 b)
{
    float4x4 m = 0.5 * float4x4(a, b, a.yzwx, b.wzyx), by = 0.2 * float4x4(b, a.wxyz, a, b.yxwz);
    for (int i = 0; i < 28; i++) m = 0.95 * m + 0.05 * mul(by, mul(m, m));
    return m[0] + m[3];
}
