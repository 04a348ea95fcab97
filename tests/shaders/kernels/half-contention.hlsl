// 256 threads add to seven halves in four words. The eighth half is not theirs, and one lost sum would show.
// groups: 4
// input: halves half-twin count=8
// flags: --no-waves
// needs: dxc
[[vk::binding(0)]] StructuredBuffer<float16_t> x;
[DerivativeOf(x)] [[vk::binding(1)]] RWStructuredBuffer<float16_t> d_x;
[[vk::binding(2)]] RWStructuredBuffer<float> y;
[DerivativeOf(y)] [[vk::binding(3)]] RWStructuredBuffer<float> d_y;
[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    y[id.x] = 0.5 * float(x[id.x % 7]);
}
