// An offset that starts at 0, and leaves it only in a later trip of a helper's loop.
// flags: --bwd f
float drift(float start, int steps)
{
    float first = start, second = start;
    for (int i = 0; i < steps; i++) {
        second = 0.5 * second + first;
        first += float(i);
    }
    return second;
}
float same(float x, int steps) { return x; }
[ForwardDerivativeOf(same)]
DifferentialPair<float> same_forward(DifferentialPair<float> x, int steps)
{
    return diffPair(x.p, x.d + drift(0.0, steps)); // <- error: linear
}
float4 f(float4 a, float4 b) { return a * same(b.x, int(4.0 * b.y)); }
