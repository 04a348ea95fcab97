// Where only one implementation can arrive, nothing tests its number.
// lacks: kind ==
#ifdef REFERENCE
float4 f(float4 a, float4 b) { return a * b.x + sin(a * b.y) + a * b.z * b.z; }
#else
interface IOnly : IDifferentiable { float4 run(float4 x); }
interface IEither : IDifferentiable { float4 run(float4 x); }
struct Scale : IOnly, IEither { float k; float4 run(float4 x) { return x * k; } }
struct Wave : IEither { float k; float4 run(float4 x) { return sin(x * k); } }

float4 apply(IOnly only, float4 x) { return only.run(x); }
float4 twice(IEither either, float4 x) { return either.run(either.run(x)); }

float4 f(float4 a, float4 b)
{
    IEither either = Wave(b.y);
    return apply(Scale(b.x), a) + either.run(a) + twice(Scale(b.z), a);
}
#endif
