// flags: --bwd main
[[vk::binding(0)]] StructuredBuffer<float> x;
[DerivativeOf(x)] [[vk::binding(1)]] RWStructuredBuffer<float> d_x;
[[vk::binding(2)]] RWStructuredBuffer<float> y;
[DerivativeOf(y)] [[vk::binding(3)]] RWStructuredBuffer<float> d_y;
RWStructuredBuffer<float> even, odd;
[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    y[id.x] = x[id.x] * even[id.x];
    RWStructuredBuffer<float> chosen = even;
    if (id.x % 2) chosen = odd;
    chosen[id.x] = 0.0; // <- error: chosen as the shader runs
}
