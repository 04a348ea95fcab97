// Going backward, a row gets two lanes, then a factor, then its last lane. glslang's optimizer can lose the factor.
float4 f(float4 a, float4 b)
{
    float3x3 m = float3x3(a.xyz, b.xyz, a.wzy);
    float first = sin(m[0].z * b.w);
    m[0] *= 1.0 + first;
    float2 second = sin(m[0].xy);
    return float4(mul(m, b.xyz), first + second.x * second.y);
}
