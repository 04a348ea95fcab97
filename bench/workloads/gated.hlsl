// A gated recurrent unit of 4 values over 40 steps: unrolled, it would overflow a GPU's registers.
// repeat: 4
[[vk::binding(2)]] StructuredBuffer<float> data;

[Differentiable]
float4 squash(float4 x) { return 1.0 / (1.0 + exp(-x)); }

[Differentiable]
float4 f(float4 a, float4 b)
{
    float4 memory = 0.1 * a;
    [MaxIters(40)]
    for (int i = 0; i < 40; i++) {
        float signal = data[i];
        float4 update = squash(a * signal + b * memory.wxyz);
        float4 reset = squash(b.zwxy * signal - memory);
        memory = lerp(memory, tanh(signal + a.yzwx * reset * memory.yzwx), update);
    }
    return memory;
}
