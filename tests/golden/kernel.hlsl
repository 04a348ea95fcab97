// flags: --bwd main --wrt x
StructuredBuffer<float> x : register(t0);
StructuredBuffer<uint> partner : register(t1);
RWStructuredBuffer<float> y : register(u2);

[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    y[id.x] = x[id.x] * x[partner[id.x]];
}
