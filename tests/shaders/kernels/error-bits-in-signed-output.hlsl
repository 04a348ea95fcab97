// These integers are floats in disguise, so the gradient of x is not zero.
// flags: --bwd main
// stderr: only 'uint' can hold the bits
StructuredBuffer<float> x;
RWStructuredBuffer<int> y;
[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID) { y[id.x] = asint(2.0 * x[id.x]); } // <- error: no resource that has a twin
