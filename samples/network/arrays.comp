#version 450
// The network on plain arrays of floats.
#include <dshade/layers.h>
#include "shape.h"

layout(binding = 1) readonly buffer Weights { float weights[]; };
[DerivativeOf(weights)] layout(binding = 2) buffer Gradients { float d_weights[]; };

DENSE_LAYER(first_layer, weights, FEATURES, WIDTH, relu)
DENSE_LAYER(second_layer, weights, WIDTH, WIDTH, relu)
DENSE_LAYER(third_layer, weights, WIDTH, 3, sigmoid)

vec3 network(float features[FEATURES])
{
    float first[WIDTH], second[WIDTH], colour[3];
    first_layer(features, 0, first);
    second_layer(first, SECOND_LAYER, second);
    third_layer(second, THIRD_LAYER, colour);
    return vec3(colour[0], colour[1], colour[2]);
}

#include "kernel.glsl"
