// compiles: comp
// flags: --bwd main
// lacks: d_cells
// stderr: the twin of 'places'
StructuredBuffer<float2> places;
RWStructuredBuffer<uint> cells, seeds;

[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    float jitter = asfloat(0x3f800000 | seeds[id.x] >> 9) - 1.0;
    cells[id.x] = uint(places[id.x].x + jitter); // <- warning: always zero
}
