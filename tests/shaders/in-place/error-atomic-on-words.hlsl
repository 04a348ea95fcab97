// The word may be a float, whose twin would then keep a gradient that no longer belongs to it.
// flags: --bwd main
StructuredBuffer<float> x;
RWStructuredBuffer<uint> y;
[DerivativeOf(x)] RWStructuredBuffer<float> d_x;
[DerivativeOf(y)] RWStructuredBuffer<uint> d_y;
[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    y[id.x] = asuint(x[id.x]);
    InterlockedXor(y[64 + id.x], 0x80000000); // <- error: no rule
}
