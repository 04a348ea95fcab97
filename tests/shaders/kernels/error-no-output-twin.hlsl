// flags: --bwd main
// stderr: give 'y' a twin
StructuredBuffer<float> x;
[DerivativeOf(x)] RWStructuredBuffer<float> d_x;
RWStructuredBuffer<float> y;
[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID) { y[id.x] = x[id.x]; } // <- error: would do nothing
