#version 450
// The network on cooperative vectors of halves. The optimizer keeps the weights as floats, and rounds a copy for this.
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#extension GL_EXT_shader_16bit_storage : require
#include <dshade/coopvec.h>
#include <dshade/layers.h>
#include "shape.h"

layout(binding = 4) readonly buffer Weights { float16_t weights[]; };
[DerivativeOf(weights)] layout(binding = 2) buffer Gradients { float d_weights[]; };

COOPVEC(Features, float16_t, FEATURES)
COOPVEC(Hidden, float16_t, WIDTH)
COOPVEC(Colour, float16_t, 3)
COOPVEC_MAP(Hidden, float16_t, activate, relu)
COOPVEC_MATRIX(Hidden, Features, float16_t, weights)
COOPVEC_MATRIX(Hidden, Hidden, float16_t, weights)
COOPVEC_MATRIX(Colour, Hidden, float16_t, weights)
COOPVEC_TRAINING(Hidden, Features, float16_t, weights, d_weights)
COOPVEC_TRAINING(Hidden, Hidden, float16_t, weights, d_weights)
COOPVEC_TRAINING(Colour, Hidden, float16_t, weights, d_weights)

// Offsets and strides are in bytes.
#define LAYER(Result, x, first, inputs, outputs) \
    coopVecMatMulAdd(Result, x, weights, 2 * (first), 2 * ((first) + (inputs) * (outputs)), COOPVEC_ROW_MAJOR, false, \
                     2 * (inputs))

vec3 network(float features[FEATURES])
{
    Hidden first = activate(LAYER(Hidden, coopVecFromArray(Features, features), 0, FEATURES, WIDTH));
    Hidden second = activate(LAYER(Hidden, first, SECOND_LAYER, WIDTH, WIDTH));
    Colour logits = LAYER(Colour, second, THIRD_LAYER, WIDTH, 3);
    return sigmoid(vec3(logits.data[0], logits.data[1], logits.data[2]));
}

#include "kernel.glsl"
