// An `out` argument loses its old gradient, even where the old value was an input of the same call.
// also: glsl
void polar(float2 p, out float radius, out float angle)
{
    radius = length(p);
    angle = atan2(p.y, p.x);
    radius *= 1.0 + angle;
}

float4 f(float4 a, float4 b)
{
    float4 v = a * b;
    float before = v.x, unused;
    polar(v.xy + 0.2, v.y, v.x);
    polar(v.zx + 0.2, unused, v.w);
    return v * before;
}
