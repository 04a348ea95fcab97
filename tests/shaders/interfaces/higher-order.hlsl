// Both operators on a function of an interface's value, inside a function that is differentiated.
#ifdef REFERENCE
float4 f(float4 a, float4 b)
{
    if (b.w > 0.5) return float4(a.x * cos(a.x * b.x), b.x * cos(a.x * b.x), a.x * cos(a.x * b.y), 0.0);
    return float4(2.0 * a.y * b.x, b.x * b.x, 2.0 * a.y * b.y, 0.0);
}
#else
interface ICurve : IDifferentiable { float at(float x); }
struct Wave : ICurve { float k; float at(float x) { return sin(k * x); } }
struct Bowl : ICurve { float k; float at(float x) { return k * x * x; } }

float height(ICurve curve, float x) { return curve.at(x); }

float4 f(float4 a, float4 b)
{
    ICurve curve = b.w > 0.5 ? Wave(a.x) : Bowl(a.y);
    var pair = diffPair(curve);
    var x = diffPair(b.x);
    bwd_diff(height)(pair, x, 1.0);
    return float4(x.d, ((Wave.Differential)pair.d).k, fwd_diff(ICurve.at)(diffPair(curve), diffPair(b.y, 1.0)).d, 0.0);
}
#endif
