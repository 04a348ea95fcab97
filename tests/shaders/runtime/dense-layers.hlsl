// A 6-7-3 network behind an encoding, with all 73 weights and biases checked.
// also: glsl
// expect: 0 0 0 73
#include <dshade/layers.h>
#define Point float3
#define FIRST 5u
#define WEIGHTS (DENSE_SIZE(6, 7) + DENSE_SIZE(7, 3))
#define TOLERANCE 5e-3
[[vk::binding(0)]] RWStructuredBuffer<float> weights;
[DerivativeOf(weights)] [[vk::binding(1)]] RWStructuredBuffer<float> d_weights;

FREQUENCY_ENCODING(encode, 3, 1)
DENSE_LAYER(first, weights, 6, 7, silu)
DENSE_LAYER(second, weights, 7, 3, tanh)

float network(float3 at)
{
    float x[3] = {at.x, at.y, at.z}, features[6], hidden[7], y[3];
    encode(x, features);
    first(features, FIRST, hidden);
    second(hidden, FIRST + DENSE_SIZE(6, 7), y);
    return y[0] - 2.0 * y[1] + 3.0 * y[2];
}

float by_hand(float3 at)
{
    float3 y = float3(weights[75], weights[76], weights[77]);
    DSHADE_ROLLED for (int i = 0; i < 7; i++) {
        float sum = weights[47 + i];
        DSHADE_ROLLED for (int j = 0; j < 3; j++)
            sum += weights[5 + 6 * i + 2 * j] * sin(3.14159265 * at[j]) + weights[6 + 6 * i + 2 * j] * cos(3.14159265 * at[j]);
        y += sum / (1.0 + exp(-sum)) * float3(weights[54 + i], weights[61 + i], weights[68 + i]);
    }
    return dot(tanh(y), float3(1.0, -2.0, 3.0));
}

#include "gradients.inc"
[numthreads(1, 1, 1)]
void main()
{
    check_gradients();
}
