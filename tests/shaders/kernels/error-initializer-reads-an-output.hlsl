// The backward kernel would find another value there.
// flags: --bwd main
RWStructuredBuffer<float> x;
static const float first = x[0]; // <- error: initializer of 'first'
[numthreads(16, 1, 1)] void main(uint i : SV_DispatchThreadID) { x[i] *= first; }
