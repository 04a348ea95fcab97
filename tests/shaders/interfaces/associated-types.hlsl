// A material sets up a lobe of its own type. Interfaces inherit, and their values lie in fields and `inout` parameters.
#ifdef REFERENCE
float4 f(float4 a, float4 b)
{
    float value = b.w > 0.5 ? a.x * b.x * b.y : exp(-a.y * b.x * b.y) * a.z;
    float other = b.w > 0.5 ? exp(-a.w * b.z * b.y) : a.w * b.z * b.y;
    return float4(value * a.w, other, b.w > 0.5 ? 1.0 : 2.0, b.w > 0.5 ? a.x : 0.0);
}
#else
interface ILobe : IDifferentiable { float eval(float cosine); }
interface INamed { static float id(); }
interface IMaterial : INamed, IDifferentiable
{
    associatedtype Lobe : ILobe;
    Lobe set_up(float u);
}

struct Flat : ILobe
{
    float height;
    float eval(float cosine) { return height * cosine; }
}

struct Peak : ILobe
{
    float shape[2];
    float eval(float cosine) { return exp(-shape[0] * cosine) * shape[1]; }
}

struct Paint : IMaterial
{
    typealias Lobe = Flat;
    float albedo;
    static float id() { return 1.0; }
    Lobe set_up(float u) { return {albedo * u}; }
}

struct Metal : IMaterial
{
    typedef Peak Lobe;
    float rough, tint = 1.0;
    static float id() { return 2.0; }
    Peak set_up(float u) { return {{rough * u, tint}}; }
}

struct Surface
{
    IMaterial material;
    float weight;
};

void exchange(inout IMaterial material, float x)
{
    if (material is Paint)
        material = Metal(x);
    else
        material = Paint(x);
}

float4 f(float4 a, float4 b)
{
    Surface surface = {Metal(a.y, a.z), a.w};
    if (b.w > 0.5)
        surface.material = Paint(a.x);
    INamed named = surface.material;
    float albedo = named is Paint ? ((Paint)surface.material).albedo : 0.0;
    float value = surface.material.set_up(b.x).eval(b.y) * surface.weight;
    exchange(surface.material, a.w);
    ILobe lobe = surface.material.set_up(b.z);
    return float4(value, lobe.eval(b.y), named.id(), albedo);
}
#endif
