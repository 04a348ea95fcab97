// Vulkan's numbers are low, and Direct3D's are high. One register names a profile, and one only a space.
// flags: --bwd main --wrt source,target
// compiles: comp
// needs: dxc
// stderr: the twin of
// contains: d_source : register(u12)
[[vk::binding(0)]] StructuredBuffer<float> source : register(cs_5_0, t11);
[[vk::binding(1)]] RWStructuredBuffer<float> target : register(u6);
[[vk::binding(2)]] StructuredBuffer<float> weights : register(space3);

[numthreads(32, 1, 1)]
void main(uint3 id : SV_DispatchThreadID) { target[id.x] = source[id.x] * weights[id.x]; }
