// The counter goes 4e9 in 125,000 trips. Only the last two take part.
// also: glsl
// needs: long-loops
// at: 1 0 0 0 0 0 0 0 => 4 0 0 0 0 0 0 0
float4 f(float4 a, float4 b) // <- warning: always zero
{
    int end = 2000000000 + int(b.x);
    for (int i = -end; i < end; i += 32000) a.x *= i >= end - 64000 ? 2.0 : 1.0;
    return float4(a.x, 0.0, 0.0, 0.0);
}
