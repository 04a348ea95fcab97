// With -Zpr the output says so itself, so DXC and the SPIR-V writer need no flag to agree with the twin's view.
// flags: -Zpr
// groups: 1
// needs: dxc
// contains: #pragma pack_matrix(row_major)
#ifdef REFERENCE
#pragma pack_matrix(row_major)
#endif
struct Cell { float2x4 m; };
[[vk::binding(0)]] StructuredBuffer<Cell> x;
[DerivativeOf(x)] [[vk::binding(1)]] RWStructuredBuffer<Cell> d_x;
[[vk::binding(2)]] RWStructuredBuffer<float> y;
[DerivativeOf(y)] [[vk::binding(3)]] RWStructuredBuffer<float> d_y;
[numthreads(16, 1, 1)]
void main(uint3 id : SV_DispatchThreadID) { y[id.x] = x[id.x / 2].m[0][1] * sin(x[id.x / 3].m[1][id.x % 4]); }
