// The right side of && and || runs only where the left has not decided, and only one side of ?: runs.
// The gradients are given, because glslang's HLSL and DXC 1.6's SPIR-V run both sides of the untouched source.
// also: glsl
// at: 0.25 0.5 0.25 1 0.5 0.5 2 3 => 12.63281 1 4.945312 0 2.105469 0.8242187 1.579102 0
// at: 1 1 0.5 0 1 1 2 3 => 1984 1488 1986 0 992 496.5 0 495
// at: 0.5 0.25 0.25 0 0.75 0.5 2 3 => 28.61171 36.67236 47.73615 0 8.174774 7.956024 0 5.997459
// at: 0.25 0.5 1 1 0.5 0.5 2 3 => 9.75 1 2.0625 0 1.625 1.375 0.9375 0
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
