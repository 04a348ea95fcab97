// flags: --bwd main
StructuredBuffer<float4> source;
RWStructuredBuffer<float4> target;
groupshared float4 staged[1100]; // <- error: 35200 bytes

[numthreads(550, 1, 1)]
void main(uint i : SV_GroupIndex)
{
    staged[i] = source[i];
    staged[i + 550] = source[i + 550];
    GroupMemoryBarrierWithGroupSync();
    target[i] = staged[2 * i] * staged[2 * i + 1];
}
