// Compilers work out arithmetic on literals in double precision.
float4 f(float4 a, float4 b)
{
    return a * ((1.0 - 0.9999999) * 1e7) + b * (16777217.0 - 16777216);
}
