// The inner count depends on the outer counter, and both loops carry state.
// also: glsl
[[vk::binding(2)]] StructuredBuffer<float> data;

float4 f(float4 a, float4 b)
{
    float2 outer = a.xy, last = a.zw;
    int rows = 14 + int(4.0 * data[1]);
    for (int i = 0; i < rows; i++) {
        float2 inner = outer.yx;
        for (int j = i; j > 0; j--)
            inner += 0.05 * cos(inner.yx * b.xy + data[i + j]);
        outer += 0.1 * sin(inner * last) * b.zw;
        last = 0.5 * (last + inner);
    }
    return float4(outer, last);
}
