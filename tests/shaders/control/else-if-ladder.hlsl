// Each rung assigns a different subset of the variables, and one rung returns.
// also: glsl
float4 f(float4 a, float4 b)
{
    float x = a.x, y = a.y * b.x, z = b.y;
    if (a.w < 0.3) {
        x = y * z;
    } else if (a.w < 0.5) {
        y = sin(x);
        z *= y;
    } else if (b.w < 0.4) {
        return float4(z, y * y, x * a.z, b.z);
    } else {
        float t = x;
        x = z * b.z;
        z = t * t;
    }
    return float4(x * y, y * z, z * x, x + a.z);
}
