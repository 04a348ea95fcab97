// Each thread goes backward from its own last trip, so the counter is no longer the same in all of them.
// flags: --bwd main --wrt x
Texture2D<float> x[8] : register(t0);
RWStructuredBuffer<float> y : register(u0);

float layer(uint which, uint at) { return x[which][uint2(at, 0)]; }

[numthreads(16, 1, 1)]
void main(uint id : SV_DispatchThreadID)
{
    float seen = 1.0;
    for (uint n = 0; n < 8 && seen > 0.1; n++) seen *= layer(n, id); // <- error: different times
    y[id] = seen;
}
