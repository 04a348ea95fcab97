// The call's result is dropped, so it cannot be what declares `s`.
// also: glsl
float halve(inout float x)
{
    x *= 0.5;
    return x;
}

float4 f(float4 a, float4 b)
{
    float factor = 3.0;
    float s = halve(factor);
    if (a.x > 0.5)
        s = sin(a.y * factor);
    else
        s = cos(a.z);
    return s * b;
}
