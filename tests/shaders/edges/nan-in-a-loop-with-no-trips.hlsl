// What a loop would have added is not finite, and is moved out of it. The loop does not run.
// at: 0 2 0 0 0 0 0 0 => 0 4 0 0 0 0 0 0
float4 f(float4 a, float4 b)
{
    float sum = a.y, t = a.y, dt = a.y / a.x;
    float2 v = a.yy;
    float2x2 m = float2x2(1.0 / a.x, a.y, a.y, a.y);
    for (int i = 0; i < int(a.x); i++) {
        sum += sqrt(a.x - 1.0) * a.y;
        t += dt;
        v += mul(mul(m, m), v);
    }
    return float4(sum, t, v);
}
