#version 450
// The native form's backward rule, on an emulation of the extension: the plain layouts' network, and a 3-5-2 one in
// the optimal layout, whose second matrix is transposed.
// expect: 0 0 0 117
#define COOPVEC_NATIVE
#define DSHADE_SMALL_CODE
#define Point vec3
#define TOLERANCE 5e-3
#include "emulated.inc"
layout(binding = 0) buffer Weights { float weights[]; };
[DerivativeOf(weights)] layout(binding = 1) buffer Gradients { float d_weights[]; };

#define network plain_network
#define by_hand plain_by_hand
#include "../shaders/runtime/coopvec.inc"
#undef network
#undef by_hand
#undef WEIGHTS
#define WEIGHTS 162

COOPVEC_MATRIX(Two, Five, float, weights)
COOPVEC_TRAINING(Two, Five, float, weights, d_weights)

float network(vec3 at)
{
    float x[3] = {at.x, at.y, at.z};
    Five a = coopVecMatMulAdd(Five, coopVecFromArray(Three, x), weights, 560, 620, COOPVEC_TRAINING_OPTIMAL, false, 0);
    Two y = coopVecMatMul(Two, coopVecTanh(a), weights, 640, COOPVEC_TRAINING_OPTIMAL, true, 0);
    return plain_network(at) + y.data[0] - 2.0 * y.data[1];
}

float by_hand(vec3 at)
{
    float sum = plain_by_hand(at);
    DSHADE_ROLLED for (int i = 0; i < 5; i++) {
        float a = weights[155 + i] + dot(at, vec3(weights[140 + 3 * i], weights[141 + 3 * i], weights[142 + 3 * i]));
        sum += tanh(a) * (weights[160 + 2 * i] - 2.0 * weights[161 + 2 * i]);
    }
    return sum;
}

#include "../shaders/runtime/gradients.inc"

void main()
{
    check_gradients();
}
