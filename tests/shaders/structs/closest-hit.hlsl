// A struct is returned from several places and carried by a loop; its integer steers what follows.
// also: glsl
struct Hit { float range; float2 normal; int shape; };

Hit circle(float2 p, float2 centre, float radius, int shape)
{
    Hit hit;
    hit.shape = shape;
    hit.normal = normalize(p - centre);
    hit.range = length(p - centre) - radius;
    return hit;
}

Hit closer(Hit x, Hit y)
{
    if (x.range < y.range)
        return x;
    y.normal *= 1.0 + x.range;
    return y;
}

float4 f(float4 a, float4 b)
{
    Hit best = circle(a.xy, float2(-0.3, -0.2) * b.xy - 0.2, b.z, 0);
    for (int i = 1; i < 4; i++)
        best = closer(best, circle(a.xy, float2(1.2, 0.4 * float(i) * a.z), 0.5 * b[i], i));
    return float4(best.normal, best.range, best.shape % 2 == 0 ? a.w * best.range : b.w);
}
