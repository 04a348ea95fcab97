// A rule that is called on constants gives tangents of 0, which are no offset: the rule around it is still linear.
// also: glsl
float bend(float x, inout float y)
{
    y = 0.5 * y + sin(x);
    return cos(x * y);
}
#ifndef REFERENCE
[ForwardDerivativeOf(bend)]
DifferentialPair<float> bend_forward(DifferentialPair<float> x, inout DifferentialPair<float> y)
{
    y = diffPair(0.5 * y.p + sin(x.p), 0.5 * y.d + cos(x.p) * x.d);
    return diffPair(cos(x.p * y.p), -sin(x.p * y.p) * (x.d * y.p + x.p * y.d));
}
#endif
float settle(int steps)
{
    float y = 0.5, sum = 0.0;
    for (int i = 0; i < steps; i++) {
        float bent = bend(0.3 * y, y);
        if (bent > 0.99) sum += bent;
    }
    return sum + y;
}
float2 shift(float2 x)
{
    float once = 0.5;
    bend(0.5, once);
    float2 v = x * x + once;
    for (int i = 0; i < 3; i++) v = i == 1 ? float2(once, v.x) : v * x + settle(i + 2);
    return v;
}
float2 ruled(float2 x) { return shift(x); }
#ifndef REFERENCE
[ForwardDerivativeOf(ruled)]
DifferentialPair<float2> ruled_forward(DifferentialPair<float2> x) { return fwd_diff(shift)(x); }
#endif
float4 f(float4 a, float4 b) { return float4(ruled(a.xy * b.zw), ruled(a.zw + b.xy)); }
