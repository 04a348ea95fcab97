// A rule for a built-in holds for the types that it takes, and no others.
// also: glsl
// at: 1.5 2.5 3.5 4 2 0 0 0 => 3 0 0 5 0 0 0 0
[ForwardDerivativeOf(floor)]
DifferentialPair<float> floor_forward(DifferentialPair<float> x) { return diffPair(floor(x.p), 3.0 * x.d); }

[ForwardDerivativeOf(max)]
DifferentialPair<float> max_forward(DifferentialPair<float> x, DifferentialPair<float> y) { return diffPair(max(x.p, y.p), 5.0 * x.d); }

[BackwardDerivativeOf(max)]
void max_backward(inout DifferentialPair<float> x, inout DifferentialPair<float> y, float gradient)
{
    x = diffPair(x.p, 5.0 * gradient);
    y = diffPair(y.p);
}

float4 f(float4 a, float4 b) { return float4(floor(a.x), floor(a.yz), max(a.w, b.x)); }
