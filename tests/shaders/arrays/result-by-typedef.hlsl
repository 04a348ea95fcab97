// glslang takes an array as a result only through a typedef, so the derivatives need one too.
typedef float2 Corners[3];

Corners corners(float4 v)
{
    Corners all;
    for (int i = 0; i < 3; i++)
        all[i] = sin(v.xy * i) * v.zw;
    return all;
}

float4 f(float4 a, float4 b)
{
    Corners near = corners(a), far = corners(a * b);
    return float4(near[1] * far[2], near[2] + far[1]);
}
