// flags: --bwd f
static float scale;
float unread_scale()
{
    RayQuery<RAY_FLAG_NONE> query;
    return scale;
}
DifferentialPair<float> rule(DifferentialPair<float> x)
{
    return diffPair(x.p, x.d * unread_scale()); // <- error: shares the global
}
[ForwardDerivative(rule)] float g(float x) { return x; }
float f(float x)
{
    scale = 2.0;
    return g(x) * scale;
}
