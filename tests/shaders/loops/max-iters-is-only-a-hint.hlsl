// The loop runs ten times as often as its annotation says.
// also: glsl
[[vk::binding(2)]] StructuredBuffer<float> data;

[Differentiable]
float4 f(float4 a, float4 b)
{
    float4 v = a;
    int trips = data[0] < 1.0 ? 40 : 0;
    [MaxIters(4)]
    for (int i = 0; i < trips; i++)
        v += 0.03 * sin(v.yzwx * b);
    return v;
}
