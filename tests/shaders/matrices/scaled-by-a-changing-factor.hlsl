// The factor changes before the derivative is done with it, so it is kept as a matrix. `*` must still have a scalar.
// also: glsl
static float factor;

float shrink(inout float2 x[3])
{
    float2x2 z = transpose(float2x2(x[2], x[0]) * factor);
    factor += 0.35;
    x[0] /= 1.1 + 0.1 * z[0].yx;
    return 0.5 * factor;
}

float4 f(float4 a, float4 b)
{
    float2 q[3] = {a.zy, b.xy, a.wx};
    factor = 0.5;
    float half_factor = shrink(q);
    return float4(q[0], half_factor, 0.0);
}
