// flags: --bwd main
// also: glsl
[[vk::binding(0)]] StructuredBuffer<float> x;
[DerivativeOf(x)] [[vk::binding(1)]] RWStructuredBuffer<float> d_x;
[[vk::binding(2)]] RWStructuredBuffer<float> y;
[DerivativeOf(y)] [[vk::binding(3)]] RWStructuredBuffer<float> d_y;
groupshared float cells[64];
[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID, uint group_index : SV_GroupIndex)
{
    cells[group_index] = x[id.x];
    y[id.x] = cells[63u - group_index]; // <- error: no barrier between
}
