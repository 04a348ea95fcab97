// exp(1000 x) is finite at 0.085, but its tangent is not.
// also: glsl
// at: 0.085 0.085 0.085 1 0 0 0 0 => 0 0 1000 1 0 0 0 0
// at: 0.5 0.5 0 1 0 0 0 0 => 0 0 500 1 0 0 0 0
// at: 0 0 0 3 0 0 0 0 => -250 -333.33333 500 1.3333333 0 0 0 0
float4 f(float4 a, float4 b)
{
    return float4(1.0 / (1.0 + exp(1000.0 * a.x)), a.w / (exp(1000.0 * a.y) + 2.0), log(1.0 + exp(1000.0 * a.z)), a.w);
}
