// flags: --bwd main --wrt source,target --twin-set 2
// compiles: comp
// contains: [[vk::binding(0, 2)]] globallycoherent RWStructuredBuffer<float> d_source : register(u0, space2);
// stderr: 'd_target', at binding 1 of set 2
globallycoherent RWStructuredBuffer<float> source : register(u4);
RWStructuredBuffer<float> target : register(u5);

[numthreads(32, 1, 1)]
void main(uint3 id : SV_DispatchThreadID) { target[id.x] = sin(source[id.x]); }
