#version 450
// Halves in a buffer, with a twin of floats. Binding 0 starts as the floats 0, 1, 2, ..., and is overwritten.
// y = W x + b = (15, 35) for W = (1 2 3; 4 5 6), x = (1, 2, 3) and b = (1, 3). The gradient of y is (1, -2).
// expect: 1 2 3 -2 -4 -6 1 -2   -55 -7 -8 -9   0 1 2 3 2 4 6
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#extension GL_EXT_shader_16bit_storage : require
#include <dshade/coopvec.h>
layout(binding = 0) buffer Weights { float16_t weights[]; };
[DerivativeOf(weights)] layout(binding = 1) buffer Gradients { float d_weights[]; };
layout(binding = 0) buffer Words { uint words[]; };
COOPVEC(Two, float16_t, 2)
COOPVEC(Three, float16_t, 3)
COOPVEC_MATRIX(Two, Three, float16_t, weights)
COOPVEC_STORE(Two, float16_t, weights)
COOPVEC_OUTER_PRODUCT(Two, Three, float16_t, words)

float network(Three x)
{
    Two y = coopVecMatMulAdd(Two, x, weights, 0, 12, COOPVEC_ROW_MAJOR, false, 6);
    return float(y.data[0]) - 2.0 * float(y.data[1]);
}

void main()
{
    float bias[2] = {1.0, 3.0}, lanes[3] = {1.0, 2.0, 3.0}, factors[2] = {1.0, 2.0};
    for (int i = 0; i < 6; i++) weights[i] = float16_t(i + 1);
    coopVecStore(coopVecFromArray(Two, bias), weights, 12);
    DifferentialPair<Three> x = diffPair(coopVecFromArray(Three, lanes));
    d_weights[8] = bwd_diff(network)(x, 1.0);
    for (int i = 0; i < 3; i++) d_weights[9 + i] = float(x.d.data[i]);

    for (int i = 20; i < 24; i++) words[i] = 0u;
    coopVecOuterProductAccumulate(coopVecFromArray(Two, factors), x.p, words, 82, 6, COOPVEC_ROW_MAJOR);
    for (int i = 0; i < 7; i++) d_weights[12 + i] = unpackHalf2x16(words[20 + i / 2])[i % 2];
}
