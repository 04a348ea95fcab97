// flags: --bwd main
// also: glsl
// stderr: [WriteOnce]
[[vk::binding(0)]] StructuredBuffer<float> x;
[DerivativeOf(x)] [[vk::binding(1)]] RWStructuredBuffer<float> d_x;
[[vk::binding(2)]] RWStructuredBuffer<float> y;
[DerivativeOf(y)] [[vk::binding(3)]] RWStructuredBuffer<float> d_y;
void put(uint i, float value)
{
    y[i] = value; // <- error: may overwrite
}
[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    put(id.x, x[id.x] * y[id.x]);
}
