// 200 trips each mix two cells, which may be the same cell.
// also: glsl
// tolerance: 1e-2
[[vk::binding(2)]] StructuredBuffer<float> data;

float4 f(float4 a, float4 b)
{
    float bins[6];
    for (int n = 0; n < 6; n++)
        bins[n] = a[n % 4] + 0.1 * float(n);
    int count = data[0] < 1.0 ? 200 : 0;
    for (int i = 0; i < count; i++) {
        int from = int(5.99 * (data[2 * i] + 0.5)), to = int(5.99 * (data[2 * i + 1] + 0.5));
        float flow = 0.03 * sin(bins[from]) * b[i % 4];
        bins[from] -= flow;
        bins[to] += flow * bins[to];
    }
    return float4(bins[0] * bins[4], bins[1] + bins[5], bins[2], bins[3]);
}
