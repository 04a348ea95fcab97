// A callee changes its own copy of an array, and a whole-array assignment is a snapshot.
// also: glsl
float prefix_product(float v[4], int last)
{
    for (int i = 1; i <= last; i++)
        v[i] *= v[i - 1] + 1.0;
    return v[last];
}

void reverse_scaled(inout float v[4], float by)
{
    float old[4] = v;
    for (int i = 0; i < 4; i++)
        v[i] = old[3 - i] * by * old[i];
}

float4 f(float4 a, float4 b)
{
    float v[4] = {a.x, a.y, a.z * b.x, a.w};
    float before = prefix_product(v, int(4.0 * b.w));
    float saved[4] = v;
    reverse_scaled(v, 1.0 + b.y);
    return float4(before, prefix_product(v, 3), saved[1] * v[0], saved[2] + b.z * v[2]);
}
