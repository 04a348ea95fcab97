// At the floor, the slopes of the root and of the power are too large for a float, and no gradient passes through them.
// also: glsl
// at: 0 0 0 0 -0.5 0 0 0 => 2e15 2e15 1e15 1e15 0 0 0 0
float4 f(float4 a, float4 b)
{
    float2 u = a.xy, v = a.zw;
    u = u * rsqrt(max(dot(u, u), 1e-30)) + u * pow(max(dot(u, u), 1e-30), -0.5);
    return float4(u, v * pow(max(dot(v, v), 1e-30), b.x));
}
