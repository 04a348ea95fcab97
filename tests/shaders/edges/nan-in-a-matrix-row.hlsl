// The NaN spoils one lane of each product, and a branch keeps that lane from the result.
// at: -1 4 0 0 0 0 0 0 => 0 11 0 0 0 0 0 0
float4 f(float4 a, float4 b)
{
    float2 product = mul(float2x2(sqrt(a.x), 1.0, a.y, 0.0), a.yy);
    float3 normal = cross(float3(log(a.x), a.y, 1.0), float3(0.0, a.y, 4.0));
    return float4(a.x > 0.0 ? product.x + product.y : product.y, a.x > 0.0 ? normal.y : normal.x, 0.0, 0.0);
}
