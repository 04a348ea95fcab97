// One twin cannot hold the gradients of two orders.
// flags: --bwd main
StructuredBuffer<float> x;
[DerivativeOf(x)] RWStructuredBuffer<float> d_x;
RWStructuredBuffer<float> y;
[DerivativeOf(y)] RWStructuredBuffer<float> d_y;
float energy(float v, uint i) { return sin(v * x[i]); }
[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    DifferentialPair<float> p = diffPair(x[id.x]);
    bwd_diff(energy)(p, id.x + 64, 1.0); // <- error: second derivative
    y[id.x] = p.d;
}
