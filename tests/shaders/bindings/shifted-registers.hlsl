// flags: --bwd main --wrt source,target -fvk-t-shift 20 0 -fvk-u-shift 10 all
// route: only
// compiles: comp
// contains: [[vk::binding(21)]] RWStructuredBuffer<float> d_source : register(u1);
StructuredBuffer<float> source : register(t0);
RWStructuredBuffer<float> target : register(u0);

[numthreads(32, 1, 1)]
void main(uint3 id : SV_DispatchThreadID) { target[id.x] = sin(source[id.x]); }
