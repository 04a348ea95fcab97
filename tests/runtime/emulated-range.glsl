#version 450
// The native outer product of floats that no half can hold, though their products are ordinary.
// expect: 1 2 3 6
#define COOPVEC_NATIVE
#include "emulated.inc"
#include <dshade/coopvec.h>
layout(binding = 0) buffer Weights { float weights[]; };
[DerivativeOf(weights)] layout(binding = 1) buffer Gradients { float d_weights[]; };

COOPVEC(Two, float, 2)
COOPVEC_MATRIX(Two, Two, float, weights)
COOPVEC_TRAINING(Two, Two, float, weights, d_weights)

Two layer(Two x) { return coopVecMatMul(Two, x, weights, 0, COOPVEC_TRAINING_OPTIMAL, false, 0); }

void main()
{
    const float large = float(1 << 30);
    float x[2] = {large, 2.0 * large}, d_y[2] = {1.0 / large, 3.0 / large};
    DifferentialPair<Two> pair = diffPair(coopVecFromArray(Two, x));
    bwd_diff(layer)(pair, coopVecFromArray(Two, d_y));
}
