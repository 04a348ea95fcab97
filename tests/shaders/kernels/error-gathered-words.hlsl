// No twin was asked for, but the words turn out to be floats, and a gather of words has no rule.
// flags: --bwd main
Texture2D<uint> x;
SamplerState nearest;
RWStructuredBuffer<float> y;
[numthreads(8, 1, 1)]
void main(uint i : SV_DispatchThreadID)
{
    y[i] = asfloat(x.Gather(nearest, float2(i, 0)).x); // <- error: bits
}
