// The right side of && and || runs only where the left has not decided. glslang's HLSL runs both.
// also: glsl
// needs: dxc
bool grow(inout float x, float by, float limit)
{
    x *= 1.0 + by;
    return x > limit;
}

float4 f(float4 a, float4 b)
{
    float x = a.x, y = a.y, z = a.z;
    if (grow(x, b.x, 0.7) && grow(y, x, 0.9))
        z *= y;
    if (grow(z, b.y, 0.6) || grow(x, z, 1.0))
        y += x * z;
    float w = a.w > 0.5 ? (x *= b.z) : (y *= b.w);
    return float4(x, y, z, w * w);
}
