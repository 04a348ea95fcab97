// One output of the rule is not used, and a branch keeps the other, a NaN, from the result.
// A shader compiler folds the product with 0 away, so it takes --check to see it.
// flags: --check f --at a=-1,2,0,0
// also: glsl
// at: -1 2 0 0 0 0 0 0 => 0 1 0 0 0 0 0 0
// at: 1 2 0 0 0 0 0 0 => 2 1 0 0 0 0 0 0
float bend(float x, inout float y)
{
    y += x;
    return x * y;
}

[ForwardDerivativeOf(bend)]
DifferentialPair<float> bend_forward(DifferentialPair<float> x, inout DifferentialPair<float> y)
{
    y = diffPair(y.p + x.p, y.d + x.d);
    return diffPair(x.p * y.p, x.d * y.p + x.p * y.d);
}

float4 f(float4 a, float4 b)
{
    float y = 2.0 * log(a.x);
    bend(a.y, y);
    return float4(a.x > 0.0 ? y : a.y, 0.0, 0.0, 0.0);
}
