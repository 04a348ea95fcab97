// flags: --bwd main
// compiles: comp
StructuredBuffer<float> cut, gain, fixed;
[DerivativeOf(cut)] RWStructuredBuffer<float> d_cut;
[DerivativeOf(gain)] RWStructuredBuffer<float> d_gain;
[DerivativeOf(fixed)] RWStructuredBuffer<float> d_fixed;
RWStructuredBuffer<float> y;
[DerivativeOf(y)] RWStructuredBuffer<float> d_y;
// lacks: d_cut[
[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    if (cut[id.x] > 0.5) // <- warning: 'cut' is always zero
        y[id.x] = gain[0] * detach(fixed[0]);
}
