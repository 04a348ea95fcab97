// Instances of a generic struct stand behind an interface, one of them around another interface's value.
#ifdef REFERENCE
float4 f(float4 a, float4 b)
{
    float inner = b.z > 0.5 ? a.x * b.x : sin(a.y + b.x);
    return float4(b.w > 0.5 ? inner * inner * a.z : pow(a.w * b.x, 3.0) * a.z, b.y, 0.0, 0.0);
}
#else
interface IBase : IDifferentiable { float eval(float x); }
interface ICoat : IDifferentiable { float shade(float x); }
struct Linear : IBase { float k; float eval(float x) { return k * x; } }
struct Shifted : IBase { float k; float eval(float x) { return sin(k + x); } }

struct Power<B : IBase, let N : int> : ICoat
{
    B base;
    float gain;
    float shade(float x)
    {
        float product = gain;
        for (int i = 0; i < N; i++) product *= base.eval(x);
        return product;
    }
}

float4 f(float4 a, float4 b)
{
    IBase base = b.z > 0.5 ? Linear(a.x) : Shifted(a.y);
    ICoat coat = Power<Linear, 3>(Linear(a.w), a.z);
    if (b.w > 0.5)
        coat = Power<IBase, 2>(base, a.z);
    return float4(coat.shade(b.x), b.y, 0.0, 0.0);
}
#endif
