// The network of samples/network/arrays.comp, written for Slang, which needs a rule for what reads a buffer.
// RULE chooses it: 1 adds each weight's gradient atomically; 2 sums across the wave first; 3 is a whole layer's
// backward pass, by hand, with those sums.
#include "../../samples/network/shape.h"

[[vk::binding(1)]] StructuredBuffer<float> weights;
[[vk::binding(2)]] RWByteAddressBuffer d_weights;
[[vk::binding(5)]] RWStructuredBuffer<float> losses;
[[vk::binding(6)]] RWStructuredBuffer<float> d_losses;
[[vk::binding(7)]] StructuredBuffer<uint> batch;
[[vk::binding(8)]] StructuredBuffer<float4> target;
[[vk::binding(9)]] RWStructuredBuffer<float4> image;

void weight_backward(uint index, float gradient)
{
#if RULE > 1
    gradient = WaveActiveSum(gradient);
    if (!WaveIsFirstLane()) return;
#endif
    if (gradient != 0.0) d_weights.InterlockedAddF32(4 * index, gradient);
}

[BackwardDerivative(weight_backward)]
float weight(uint index) { return weights[index]; }

void dense_backward<int INPUTS, int OUTPUTS>(inout DifferentialPair<float[INPUTS]> x, uint first, float d_y[OUTPUTS])
{
    float d_x[INPUTS] = {};
    [loop]
    for (int row = 0; row < OUTPUTS; row++) {
        weight_backward(first + INPUTS * OUTPUTS + row, d_y[row]);
        for (int column = 0; column < INPUTS; column++) {
            d_x[column] += weights[first + row * INPUTS + column] * d_y[row];
            weight_backward(first + row * INPUTS + column, x.p[column] * d_y[row]);
        }
    }
    x = diffPair(x.p, d_x);
}

#if RULE == 3
[BackwardDerivative(dense_backward)]
#else
[Differentiable]
#endif
float[OUTPUTS] dense<int INPUTS, int OUTPUTS>(float x[INPUTS], uint first)
{
    float y[OUTPUTS];
    [loop] [MaxIters(OUTPUTS)]
    for (int row = 0; row < OUTPUTS; row++) {
        float sum = weight(first + INPUTS * OUTPUTS + row);
        [ForceUnroll]
        for (int column = 0; column < INPUTS; column++) sum += weight(first + row * INPUTS + column) * x[column];
        y[row] = sum;
    }
    return y;
}

[Differentiable]
float[WIDTH] relu(float x[WIDTH])
{
    float y[WIDTH];
    [ForceUnroll]
    for (int i = 0; i < WIDTH; i++) y[i] = max(x[i], 0.0);
    return y;
}

float[FEATURES] encode(uint pixel)
{
    float2 place = float2(pixel % SIDE, pixel / SIDE) / SIDE;
    float features[FEATURES];
    for (int i = 0; i < 2 * OCTAVES; i++)
        sincos(3.14159265 * (1 << i % OCTAVES) * place[i / OCTAVES], features[2 * i], features[2 * i + 1]);
    return features;
}

[Differentiable]
float3 network(no_diff float features[FEATURES])
{
    let first = relu(dense<FEATURES, WIDTH>(features, 0));
    let second = relu(dense<WIDTH, WIDTH>(first, SECOND_LAYER));
    let logits = dense<WIDTH, 3>(second, THIRD_LAYER);
    return 1.0 / (1.0 + exp(-float3(logits[0], logits[1], logits[2])));
}

[Differentiable]
float error(float3 colour, no_diff float3 wanted) { return dot(colour - wanted, colour - wanted) / 3.0; }

[Differentiable]
float loss(no_diff float features[FEATURES], no_diff float3 wanted) { return error(network(features), wanted); }

[numthreads(64, 1, 1)]
void forward(uint3 id : SV_DispatchThreadID)
{
    uint pixel = batch[id.x];
    float3 colour = network(encode(pixel));
    image[pixel] = float4(colour, 0.0);
    losses[id.x] = error(colour, target[pixel].rgb);
}

[numthreads(64, 1, 1)]
void backward(uint3 id : SV_DispatchThreadID)
{
    uint pixel = batch[id.x];
    bwd_diff(loss)(encode(pixel), target[pixel].rgb, d_losses[id.x]);
    d_losses[id.x] = 0.0;
}
