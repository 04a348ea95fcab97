// The array takes every later register of space 0.
// flags: --bwd main --wrt source,target
// compiles: comp
// needs: dxc
// stderr: the twin of
// contains: d_target : register(u5, space1)
StructuredBuffer<float> source : register(t0);
RWStructuredBuffer<float> target : register(u1);
RWBuffer<uint> lists[] : register(u3);

[numthreads(32, 1, 1)]
void main(uint3 id : SV_DispatchThreadID) { target[id.x] = source[lists[2][id.x]]; }
