#version 450
// Every operation of the native form, in plain and optimal layouts, with a backward derivative.
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#extension GL_EXT_shader_16bit_storage : require
#define COOPVEC_NATIVE
#include <dshade/coopvec.h>

layout(binding = 0) readonly buffer Weights { float16_t weights[]; };
[DerivativeOf(weights)] layout(binding = 1) buffer Gradients { float d_weights[]; };
layout(binding = 2) buffer Sums { uint sums[]; };

COOPVEC(Three, float16_t, 3)
COOPVEC(Seven, float16_t, 7)
COOPVEC_MATRIX(Seven, Three, float16_t, weights)
COOPVEC_MATRIX(Seven, Seven, float16_t, weights)
COOPVEC_TRAINING(Seven, Three, float16_t, weights, d_weights)
COOPVEC_TRAINING(Seven, Seven, float16_t, weights, d_weights)
COOPVEC_OUTER_PRODUCT(Three, Three, float16_t, sums)
COOPVEC_REDUCE_SUM(Three, float16_t, sums)

float network(Three x)
{
    Seven hidden = coopVecTanh(coopVecMatMulAdd(Seven, x, weights, 0, 1024, COOPVEC_TRAINING_OPTIMAL, false, 0));
    return float(coopVecMatMul(Seven, hidden, weights, 2048, COOPVEC_ROW_MAJOR, true, 16).data[2]);
}

void main()
{
    DifferentialPair<Three> x = diffPair(coopVecFill(Three, float(gl_GlobalInvocationID.x)));
    bwd_diff(network)(x, 1.0);
    coopVecOuterProductAccumulate(x.p, x.d, sums, 0, 0, COOPVEC_TRAINING_OPTIMAL);
    coopVecReduceSumAccumulate(x.d, sums, 1024);
}
