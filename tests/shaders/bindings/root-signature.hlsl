// Of the file's twins the signature has one in a table and one in its root, where it has no size. It lacks the third.
// flags: --bwd main
// compiles: comp
// needs: dxc
// contains: [RootSignature(LAYOUT ", DescriptorTable(UAV(u7, space = 1))")]
// contains: d_weights.GetDimensions
// lacks: d_source.GetDimensions
#define LAYOUT "DescriptorTable(SRV(t0, numDescriptors = 2), UAV(u2, numDescriptors = 3))," \
               "UAV( u5 )"
StructuredBuffer<float> source : register(t0);
StructuredBuffer<float> weights : register(t1);
RWStructuredBuffer<float> target : register(u2);
[DerivativeOf(weights)] RWStructuredBuffer<float> d_weights : register(u4);
[DerivativeOf(source)] RWStructuredBuffer<float> d_source : register(u5);
[DerivativeOf(target)] RWStructuredBuffer<float> d_target : register(u7, space1);

[RootSignature(LAYOUT)]
[numthreads(32, 1, 1)]
void main(uint3 id : SV_DispatchThreadID) { target[id.x] = source[id.x / 2] * weights[id.x % 5]; }
