// The exponentials are finite and their tangents are not: behind a factor, in a sum, and behind a call.
// In the second point only the logarithm shows the sigmoid's slope, which is far smaller than its square.
// also: glsl
// at: 0.87 0.87 0.87 0 0.25 0 0 0 => 0 0 0 0.5 0 0 0 0
// at: 0.86 0.86 0.86 -70 0.25 0 0 0 => 0 0 0 1 0 0 0 0
float steep(float x) { return exp(100.0 * x); }

float4 f(float4 a, float4 b)
{
    float sum = 2.0 + b.x * exp(100.0 * a.y) - 0.1 * exp2(140.0 * a.x);
    return float4(1.0 / (1.0 + exp(100.0 * a.x) * b.x), a.x / sum, 1.0 / (1.0 + steep(a.z)), log(1.0 / (1.0 + exp(-a.w))));
}
