// A compiler that unrolled these 40 trips would keep each one's exponentials in registers until its backward step.
// contains: [loop]
// contains: a tape of at most 40 trips
[[vk::binding(2)]] StructuredBuffer<float> data;
float4 f(float4 a, float4 b)
{
    float4 level = a;
    for (int i = 0; i < 40; i++) {
        float4 inflow = exp(-level.yzwx * level.yzwx) * sin(b + level * data[i]);
        level += 0.05 * (inflow - tanh(a * level) * cos(level.zwxy));
    }
    return level;
}
