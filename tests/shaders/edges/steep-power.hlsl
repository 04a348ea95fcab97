// The power overflows, and the division absorbs it.
// at: 1e6 3 1 4 0 0 0 0 => 0 0 -8 0.5 0 0 0 0
// also: glsl
[Differentiable]
float4 f(float4 a, float4 b)
{
    return float4(a.yw / (1.0 + pow(a.xz, float2(8.0, 8.0))), 0.0, 0.0);
}
