// contains: runs forward, with the slopes
// lacks: trace_bwd
float field(float3 p, float r) { return length(p - float3(0.0, 0.0, 4.0)) - 1.0 - r; }

// The backward derivative runs this loop once, though the shading needs its result first.
float trace(float3 direction, float r)
{
    float t = 0.0;
    for (int i = 0; i < 12; i++) t += 0.5 * field(t * direction, r);
    return t;
}

[Differentiable]
float4 f(float4 a, float4 b)
{
    float t = trace(normalize(float3(0.2 * a.xy, 1.0)), a.z);
    return b * exp(-0.3 * t);
}
