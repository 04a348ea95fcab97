// The twins go above a second declarator, a counter that has a number and one that has none.
// flags: --bwd main --wrt source,target
// compiles: comp
// needs: dxc
// stderr: 'd_source', at binding 9
StructuredBuffer<float> source : register(t0), weights : register(t4);
RWStructuredBuffer<float> target : register(u1);
[[vk::binding(2), vk::counter_binding(7)]] AppendStructuredBuffer<uint> large : register(u2);
[[vk::binding(3)]] AppendStructuredBuffer<uint> small : register(u3);

[numthreads(32, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    target[id.x] = source[id.x] * weights[id.x];
}
