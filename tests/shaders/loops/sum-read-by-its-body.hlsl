// `plain` is only summed, `fed` looks like a sum but is read, and `last` keeps one trip's value.
// also: glsl
[[vk::binding(2)]] StructuredBuffer<float> data;

float4 f(float4 a, float4 b)
{
    float plain = a.x, fed = a.y, last = a.z, halved = a.w;
    int count = 120 + int(40.0 * data[0]);
    for (int i = 0; i < count; i++) {
        float weight = data[i] * b[i % 4];
        plain += 0.1 * weight * weight;
        fed += 0.02 * cos(fed + weight);
        if (data[i + 200] > 0.4)
            last = weight * fed;
        halved = weight - 0.5 * halved;
    }
    return float4(plain, fed, last, halved);
}
