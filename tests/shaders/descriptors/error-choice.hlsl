// flags: --bwd main
// stderr: an index into an array
Texture2D<float4> x[2];
RWStructuredBuffer<float4> y;

[numthreads(16, 1, 1)]
void main(uint i : SV_DispatchThreadID)
{
    Texture2D<float4> chosen = x[0];
    if (i > 3) chosen = x[1]; // <- error: has a twin
    y[i] = chosen[uint2(i, 0)];
}
