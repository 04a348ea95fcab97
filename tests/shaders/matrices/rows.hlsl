// HLSL fills and indexes by rows; mul takes matrices that are not square, and vectors on either side.
float4 f(float4 a, float4 b)
{
    float2x3 m = float2x3(a.xyz, b.xyz);
    float3x4 n = float3x4(a, b, a * b.wzyx);
    m[1] *= n[2].wyx;
    n[0][3] = m[0][2] * m[1][0];
    float2x4 product = mul(m, n);
    float3 back = mul(mul(product, b), m);
    return mul(a.wz, product) + mul(transpose(n), back) * 0.1;
}
