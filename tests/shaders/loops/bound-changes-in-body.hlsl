// The body moves both the counter and the bound, so that the count cannot be read off the header.
// also: glsl
[[vk::binding(2)]] StructuredBuffer<float> data;

float4 f(float4 a, float4 b)
{
    float4 v = a;
    int end = 30, i;
    for (i = 1; i < end; i += 2) {
        v += 0.05 * cos(v.wxyz + float(i)) * b;
        if (data[i] > 0.2)
            i--;
        if (data[i + 50] < -0.2)
            end -= 2;
    }
    for (uint k = 64u; k != 0u; k >>= 1u)
        v.xz *= 1.0 + 0.001 * float(k) * v.yw;
    return v * (0.05 * float(i));
}
