// The derivative is made from the substitute, so that is where the bits of a float must be watched for.
// flags: --bwd main
struct Cell { float weight; int bits; };
StructuredBuffer<float> x;
[DerivativeOf(x)] RWStructuredBuffer<float> d_x;
RWStructuredBuffer<Cell> y;
[DerivativeOf(y)] RWStructuredBuffer<Cell> d_y;
void keep_bits(uint i, float value)
{
    y[i].bits = asint(value); // <- error: bits
}
[PrimalSubstitute(keep_bits)] void keep(uint i, float value) {}
[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    y[id.x].weight = x[id.x];
    keep(id.x, 2.0 * x[id.x]);
}
