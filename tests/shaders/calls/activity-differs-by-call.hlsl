// One helper is called with every mix of constants and inputs, and some of its results go unused.
// also: glsl
float blend(float x, float y, out float spread)
{
    spread = (x - y) * (x - y);
    return x * exp(y);
}

float4 f(float4 a, float4 b)
{
    float s0, s1, s2, s3, s4;
    float x = blend(a.x, 0.5, s0) + blend(0.25, a.y, s1);
    float y = blend(0.5, 0.75, s2) * a.z;
    blend(b.x, b.y, s3);
    float z = blend(blend(b.z, b.z, s4), -b.w, s2);
    return float4(x * s0, y + s3, z, s2 * a.w);
}
