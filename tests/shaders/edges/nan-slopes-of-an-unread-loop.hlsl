// The first loop's backward form carries slopes, which are NaNs. The second, with no trips, is all that reads its value.
// also: glsl
// at: 0 2 0 0 0 0 0 0 => 0 1 0 0 0 0 0 0
float4 f(float4 a, float4 b)
{
    float v = sqrt(a.x - 1.0), sum = a.y;
    for (int i = 0; i < 2; i++)
        v *= sin(a.y * v);
    for (int i = 0; i < int(a.x); i++)
        sum += v * float(i);
    return float4(sum, 0.0, 0.0, 0.0);
}
