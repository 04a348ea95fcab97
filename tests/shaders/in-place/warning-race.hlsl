// flags: --bwd main
// compiles: comp
RWStructuredBuffer<float> heat;
[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    float beside = heat[id.x + 1]; // <- warning: another thread
    heat[id.x] *= beside;
}
