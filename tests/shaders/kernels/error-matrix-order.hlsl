// flags: --bwd main
StructuredBuffer<float2x4> x;
[DerivativeOf(x)] RWStructuredBuffer<float2x4> d_x; // <- error: order in memory
RWStructuredBuffer<float> y;
[DerivativeOf(y)] RWStructuredBuffer<float> d_y;
[numthreads(16, 1, 1)]
void main(uint3 id : SV_DispatchThreadID) { y[id.x] = x[id.x / 2][0][1]; }
