// y = W x + b = (15, 35) for W = (1 2 3; 4 5 6), x = (1, 2, 3) and b = (1, 3). The gradient of y is (1, -2).
// needs: dxc
// expect: 1 2 3 -2 -4 -6 1 -2   -55 -7 -8 -9
#include <dshade/coopvec.h>
[[vk::binding(0)]] RWStructuredBuffer<float16_t> weights;
[DerivativeOf(weights)] [[vk::binding(1)]] RWStructuredBuffer<float> d_weights;
COOPVEC(Two, float16_t, 2)
COOPVEC(Three, float16_t, 3)
COOPVEC_MATRIX(Two, Three, float16_t, weights)
COOPVEC_STORE(Two, float16_t, weights)

float network(Three x)
{
    Two y = coopVecMatMulAdd(Two, x, weights, 0, 12, COOPVEC_ROW_MAJOR, false, 6);
    return float(y.data[0]) - 2.0 * float(y.data[1]);
}

[numthreads(1, 1, 1)]
void main()
{
    float bias[2] = {1.0, 3.0}, lanes[3] = {1.0, 2.0, 3.0};
    for (int i = 0; i < 6; i++) weights[i] = float16_t(i + 1);
    coopVecStore(coopVecFromArray(Two, bias), weights, 12);
    DifferentialPair<Three> x = diffPair(coopVecFromArray(Three, lanes));
    d_weights[8] = bwd_diff(network)(x, 1.0);
    for (int k = 0; k < 3; k++) d_weights[9 + k] = float(x.d.data[k]);
}
