// HLSL spreads a scalar by assignment or cast, truncates by cast, and takes a gradient away through an integer.
float3 tint(float3 color, float3 by) { return color * by + by.zxy; }

float4 f(float4 a, float4 b)
{
    float3 gray = a.x * b.x;
    float2 front = (float2)(a * b.wzyx);
    float whole = (int)(3.0 * b.y);
    float4 all = (float4)a.w * b.y.xxxx;
    return float4(tint(gray, b.z) * whole, (float)front) + all * front.y;
}
