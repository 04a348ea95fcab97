// A no_diff field stops a gradient, and the fields beside it keep theirs.
// also: glsl
// at: 2 3 5 7 1 1 1 1 => 15 0 6 1 0 0 0 0
struct Inner : IDifferentiable { no_diff float gain; float value; };
struct Outer : IDifferentiable { int count; Inner inner; float scale; };

[Differentiable]
float level(Outer o) { return o.inner.value * o.inner.gain * o.scale * float(o.count); }

[Differentiable]
float4 f(float4 a, float4 b)
{
    Outer o;
    o.count = 1;
    o.inner.value = a.x;
    o.inner.gain = a.y;
    o.scale = a.z;
    return float4(level(o), a.w, 0.0, 0.0);
}
