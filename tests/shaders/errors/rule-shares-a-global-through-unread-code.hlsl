// flags: --bwd f
static float scale;
float counted_scale()
{
    static int calls = 0;
    calls++;
    return scale;
}
DifferentialPair<float> rule(DifferentialPair<float> x)
{
    return diffPair(x.p, x.d * counted_scale()); // <- error: shares the global
}
[ForwardDerivative(rule)] float g(float x) { return x; }
float f(float x)
{
    scale = 2.0;
    return g(x) * scale;
}
