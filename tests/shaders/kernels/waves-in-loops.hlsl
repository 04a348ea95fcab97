// Lanes leave the loop at different trips, and must meet in the same ones on the way back.
// groups: 1
// needs: dxc
// flags: --budget 64
[[vk::binding(0)]] StructuredBuffer<float> x;
[DerivativeOf(x)] [[vk::binding(1)]] RWStructuredBuffer<float> d_x;
[[vk::binding(2)]] RWStructuredBuffer<float> y;
[DerivativeOf(y)] [[vk::binding(3)]] RWStructuredBuffer<float> d_y;
float mean(float value) { return WaveActiveSum(value) / WaveActiveSum(1.0); }
[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    float v = x[id.x];
    for (uint k = 0; k < 2 + id.x % 5 * 3; k++) {
        v = 0.6 * v + 0.5 * sin(mean(v * v) + x[64 + k]);
        if (k == 4 && id.x % 2 == 1) break;
    }
    y[id.x] = v;
}
