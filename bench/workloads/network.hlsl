// An 8-32-32-4 network, differentiated by its inputs: arrays and nested loops.
// repeat: 1
[[vk::binding(2)]] StructuredBuffer<float> data;
[Differentiable]
float4 f(float4 a, float4 b)
{
    float first[32], second[32];
    [MaxIters(32)]
    for (int i = 0; i < 32; i++) {
        float sum = data[i];
        [MaxIters(4)]
        for (int j = 0; j < 4; j++) sum += data[32 + 8 * i + j] * a[j] + data[36 + 8 * i + j] * b[j];
        first[i] = sum / (1.0 + exp(-sum));
    }
    [MaxIters(32)]
    for (int k = 0; k < 32; k++) {
        float sum = data[288 + k];
        [MaxIters(32)]
        for (int j = 0; j < 32; j++) sum += data[320 + 32 * k + j] * first[j];
        second[k] = sum / (1.0 + exp(-sum));
    }
    float4 result = float4(0.0, 0.0, 0.0, 0.0);
    [MaxIters(32)]
    for (int m = 0; m < 32; m++)
        result += second[m] * float4(data[1344 + m], data[1376 + m], data[1408 + m], data[1440 + m]);
    return result;
}
