// Inner variables hide outer ones, and take the names that a derivative would choose.
// also: glsl
float4 f(float4 a, float4 b)
{
    float x = a.x * b.x, d_x = a.y, result = b.y, d_result = a.z;
    {
        float x = d_x * result;
        d_result *= x;
        for (int i = 0; i < 3; i++) {
            float d_x = sin(x + float(i));
            x += d_x * b.z;
        }
        result += x;
    }
    return float4(x * d_x, result * d_result, x + a.w, d_result * b.w);
}
