// A sum that starts in the buffer's last word and runs past it, and one far outside. Then halves that lie between two
// that a half can hold, which must go to the nearer one in both directions; their fractions are shown. Last, a tanh far out.
// also: glsl
// expect: 3 1 1 0 2 2 1023 1
#include <dshade/coopvec.h>

[[vk::binding(0)]] RWStructuredBuffer<uint> sums;
[[vk::binding(1)]] RWStructuredBuffer<float> results;
COOPVEC(Two, float, 2)
COOPVEC_REDUCE_SUM(Two, float, sums)

[numthreads(1, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    float one = DSHADE_FLOAT_OF(sums[1]), gap = one / 1024.0;
    coopVecReduceSumAccumulate(coopVecFill(Two, -252.0), sums, 4 * 255);
    coopVecReduceSumAccumulate(coopVecFill(Two, one), sums, 1u << 30);
    results[0] = DSHADE_FLOAT_OF(sums[255]);
    results[1] = float(dshade_half_bits(one + 0.75 * gap) & 0x3ffu);
    results[2] = float(dshade_half_bits(-one - 0.75 * gap) & 0x3ffu);
    results[3] = float(dshade_half_bits(one + 0.5 * gap) & 0x3ffu);
    results[4] = float(dshade_half_bits(one + 1.5 * gap) & 0x3ffu);
    results[5] = float(dshade_half_bits(1.75 * one / 16777216.0) & 0x3ffu);
    results[6] = float(dshade_half_bits(65500.0 * one) & 0x3ffu);
    results[7] = coopVecTanh(coopVecFill(Two, 200.0 * one)).data[0];
}
