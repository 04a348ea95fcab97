// The rule gives twice the true slope, which shows that it is used, and for that implementation alone.
// at: 2 3 0 0 5 0 0 0 => 6 4 0 0 1 0 0 0
// at: 2 3 0 0 5 0 0 1 => 9 12 0 0 1 0 0 0
interface ICurve : IDifferentiable
{
    float at(float t);
};

struct Line : ICurve
{
    float slope;
    [ForwardDerivative(at_rule)] float at(float t) { return slope * t; }
    static DifferentialPair<float> at_rule(DifferentialPair<Line> self, DifferentialPair<float> t)
    {
        return diffPair(self.p.slope * t.p, 2.0 * (self.d.slope * t.p + self.p.slope * t.d));
    }
};

struct Parabola : ICurve
{
    float bend;
    float at(float t) { return bend * t * t; }
};

float4 f(float4 a, float4 b)
{
    ICurve curve = b.w < 0.5 ? Line(a.x) : Parabola(a.x);
    return float4(curve.at(a.y), b.x, 0, 0);
}
