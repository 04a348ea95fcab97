// The rotation that is nearest to a matrix, by 6 steps of Björck's iteration: a short loop with a wide state.
// repeat: 32
[Differentiable]
float4 f(float4 a, float4 b)
{
    float3x3 m = float3x3(1.0, 0.4 * a.x, 0.4 * a.y, -0.4 * a.z, 0.6 + 0.4 * a.w, 0.4 * b.x, 0.4 * b.y, -0.4 * b.z, b.w);
    [MaxIters(6)]
    for (int i = 0; i < 6; i++) m = 1.5 * m - 0.5 * mul(m, mul(transpose(m), m));
    return float4(m[0] + m[2], m[1].y);
}
