// Each helper has a bit field, which dshade does not read.
// flags: --bwd main
[[vk::binding(0)]] StructuredBuffer<float> x;
[DerivativeOf(x)] [[vk::binding(1)]] RWStructuredBuffer<float> d_x;
[[vk::binding(2)]] RWStructuredBuffer<float> y;
[DerivativeOf(y)] [[vk::binding(3)]] RWStructuredBuffer<float> d_y;
struct Bits { uint low : 4; };
RWStructuredBuffer<float> scratch;
static float kept;
float indirect(uint i) { return x[i]; }
float reads_twinned(uint i) { Bits b; return indirect(i); }
float counts() { Bits b; static uint calls = 0; calls++; return calls; }
void keeps(float v) { Bits b; kept = v; }
void stages(float v) { Bits b; scratch[0] = v; }
void waits() { Bits b; GroupMemoryBarrierWithGroupSync(); }
[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    float v = reads_twinned(id.x); // <- error: may use 'x'
    v *= counts(); // <- error: may write to 'calls'
    keeps(v); // <- error: mutable global 'kept'
    stages(v);
    waits(); // <- error: barrier
    y[id.x] = v * kept * scratch[0]; // <- error: 'scratch' may be read
}
