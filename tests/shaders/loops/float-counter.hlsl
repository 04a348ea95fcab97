// The counter itself carries a gradient, from its start and from its step.
// also: glsl
float4 f(float4 a, float4 b)
{
    float area = 0.0, through = 1.0, t;
    for (t = a.x; t < 3.0; t += 0.4 + 0.2 * a.y) {
        float density = 0.3 * b.x * (1.0 + sin(t * b.y));
        area += through * density * t;
        through *= exp(-density * a.z);
    }
    return float4(area, through, t, t * b.z);
}
