// An index keeps a product of matrices, which is a NaN, from the result.
// at: 0 2 0 0 0 0 0 0 => 0 1 0 0 0 0 0 0
float4 f(float4 a, float4 b)
{
    float2x2 spoilt = float2x2(a.y, a.y, sqrt(a.x - 1.0), a.y);
    float sides[2] = {a.y, mul(spoilt, spoilt)[1].x};
    return float4(sides[int(a.x)], 0.0, 0.0, 0.0);
}
