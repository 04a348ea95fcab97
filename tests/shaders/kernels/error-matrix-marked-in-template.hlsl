// DXC obeys this mark for SPIR-V and not for DXIL, so no view of the twin's bits suits both.
// flags: --bwd main -Zpc
typedef row_major float2x4 Rows;
StructuredBuffer<Rows> x;
[DerivativeOf(x)] RWStructuredBuffer<Rows> d_x; // <- error: order in memory
RWStructuredBuffer<float> y;
[DerivativeOf(y)] RWStructuredBuffer<float> d_y;
[numthreads(16, 1, 1)]
void main(uint3 id : SV_DispatchThreadID) { y[id.x] = x[id.x / 2][0][1]; }
