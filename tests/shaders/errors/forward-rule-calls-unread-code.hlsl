// A backward derivative would make the store of the helper, which dshade cannot read, once for each replay.
// flags: --bwd f
RWStructuredBuffer<float> calls;

void count() { RayQuery<RAY_FLAG_NONE> query; calls[0] += 1.0; }

float square(float x) { return x * x; }

[ForwardDerivativeOf(square)]
DifferentialPair<float> square_rule(DifferentialPair<float> x)
{
    count(); // <- error: has a side effect
    return diffPair(x.p * x.p, 2.0 * x.p * x.d);
}

float f(float x) { return square(x); }
