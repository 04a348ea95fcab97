// Four threads add (1, 2, 3) times (5, 6), scaled by their number, by rows and by columns; then the first vector alone.
// The results are the bits of floats, which the runner reads as floats.
// also: glsl
// expect: 30 36 0 60 72 0 90 108   30 60 90 0 36 72 108 0   0 6 12 18
#include <dshade/coopvec.h>

[[vk::binding(0)]] RWStructuredBuffer<float> numbers;
[[vk::binding(1)]] RWStructuredBuffer<uint> sums;
COOPVEC(Two, float, 2)
COOPVEC(Three, float, 3)
COOPVEC_LOAD(Two, float, numbers)
COOPVEC_LOAD(Three, float, numbers)
COOPVEC_OUTER_PRODUCT(Three, Two, float, sums)
COOPVEC_REDUCE_SUM(Three, float, sums)

[numthreads(4, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    Three a = coopVecScale(coopVecLoad(Three, numbers, 4), float(id.x));
    Two b = coopVecLoad(Two, numbers, 20);
    coopVecOuterProductAccumulate(a, b, sums, 0, 12, COOPVEC_ROW_MAJOR);
    coopVecOuterProductAccumulate(a, b, sums, 32, 16, COOPVEC_COLUMN_MAJOR);
    coopVecReduceSumAccumulate(a, sums, 68);
}
