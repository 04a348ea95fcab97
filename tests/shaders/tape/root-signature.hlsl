// The plain derivative serves a pixel shader, so it keeps its checkpoints.
// flags: --bwd main --tape
// compiles: comp
// needs: dxc
// stderr: long loops
// contains: UAV(u5))")]
// contains: globallycoherent RWStructuredBuffer<uint> tape : register(u5);
// contains: binomial checkpoints, because
StructuredBuffer<float3> source : register(t0);
RWStructuredBuffer<float3> target : register(u1);

float3 settle(float3 v, uint trips)
{
    for (uint i = 0; i < trips; i++) v = sin(v.yzx);
    return v;
}

float3 shade(float3 v : POINT, uint trips : TRIPS) : SV_Target
{
    DifferentialPair<float3> pair = diffPair(v);
    bwd_diff(settle)(pair, trips, 1.0);
    return pair.d;
}

[RootSignature("DescriptorTable(SRV(t0), UAV(u1))")]
[numthreads(32, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    float3 v = source[id.x];
    for (uint i = 0; i < id.x; i++) v = cos(v.zxy);
    target[id.x] = settle(v, id.x);
}
