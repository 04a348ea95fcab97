// Losses. Those of vectors are summed over the lanes.
#ifndef DSHADE_LOSSES_H
#define DSHADE_LOSSES_H
#include "activations.h"

float dshade_sum(float x) { return x; }
float dshade_sum(DSHADE_FLOAT2 x) { return x.x + x.y; }
float dshade_sum(DSHADE_FLOAT3 x) { return x.x + x.y + x.z; }
float dshade_sum(DSHADE_FLOAT4 x) { return x.x + x.y + x.z + x.w; }

#define DSHADE_LOSSES(T) \
    float squared_error(T value, T target) { return dshade_sum((value - target) * (value - target)); } \
    float absolute_error(T value, T target) { return dshade_sum(abs(value - target)); } \
    float relative_squared_error(T value, T target) \
    { \
        return dshade_sum((value - target) * (value - target) / (target * target + 0.01)); \
    } \
    float huber_loss(T value, T target, float limit) \
    { \
        T near = clamp(value - target, -limit, limit); \
        return dshade_sum(near * (value - target - 0.5 * near)); \
    } \
    float binary_cross_entropy(T logit, T target) { return dshade_sum(softplus(logit) - logit * target); }

DSHADE_FOR_VECTORS(DSHADE_LOSSES)

// Defines float name(float logits[classes], uint label): minus the logarithm of the label's share in the softmax.
#define SOFTMAX_CROSS_ENTROPY(name, classes) \
    float name(float logits[classes], uint label) \
    { \
        float largest = logits[0], total = 0.0; \
        for (int i = 1; i < (classes); i++) largest = max(largest, logits[i]); \
        for (int j = 0; j < (classes); j++) total += exp(logits[j] - largest); \
        return log(total) + (largest - logits[label]); \
    }

#endif
