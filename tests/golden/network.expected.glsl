#version 450
#ifndef DSHADE_SMALL_CODE
#define DSHADE_SMALL_CODE 1
#endif
#if DSHADE_SMALL_CODE != 1
#error "The derivatives here were made with DSHADE_SMALL_CODE=1. Run dshade again with the new macros."
#endif
// flags: --bwd main -DDSHADE_SMALL_CODE
// The network on plain arrays of floats.
// The layers of a network on plain arrays of floats. A buffer of weights that has a twin gets their gradients.
#ifndef DSHADE_LAYERS_H
#define DSHADE_LAYERS_H
// Activation functions, for float and its vectors. Each has a finite value and slope at every finite input.
#ifndef DSHADE_ACTIVATIONS_H
#define DSHADE_ACTIVATIONS_H
// GLSL's spellings, so that each library is written once. dshade searches the folder of the file's language,
// because no predefined macro tells the two apart in every compiler.
#ifndef DSHADE_LANGUAGE_H
#define DSHADE_LANGUAGE_H

#if __VERSION__ >= 450
#extension GL_EXT_control_flow_attributes : enable
#define DSHADE_ROLLED [[dont_unroll]]
#else
#define DSHADE_ROLLED
#endif

#define DSHADE_CONSTANT const
// For indices, bits and sums, which GLSL ES could otherwise cut to 16 bits.
#define DSHADE_UINT highp uint
#define DSHADE_FLOAT highp float
#define DSHADE_FLOAT2 vec2
#define DSHADE_FLOAT3 vec3
#define DSHADE_FLOAT4 vec4
#define DSHADE_FOR_VECTORS(DEFINE) DEFINE(float) DEFINE(vec2) DEFINE(vec3) DEFINE(vec4)
#define DSHADE_BUFFER(slot, Element, name) layout(std430, binding = slot) buffer name##_block { Element name[]; }
#define DSHADE_KERNEL(threads) layout(local_size_x = threads) in; void main()
#define DSHADE_THREAD gl_GlobalInvocationID.x
#define DSHADE_BITS_OF(x) floatBitsToUint(x)
#define DSHADE_FLOAT_OF(bits) uintBitsToFloat(bits)
#define DSHADE_HALF_BITS_OF(x) packHalf2x16(vec2(x, 0.0))
#define DSHADE_HALF_OF(bits) unpackHalf2x16(bits).x
#define DSHADE_ATOMIC_ADD(place, value) atomicAdd(place, value)

#endif

// The bounds keep exp and the cube from overflowing, where the functions are flat anyway. gelu is the tanh form.
#define DSHADE_ACTIVATIONS(T) \
    T identity(T x) { return x; } \
    T relu(T x) { return max(x, 0.0); } \
    T leaky_relu(T x) { return max(x, 0.01 * x); } \
    T elu(T x) { return max(x, 0.0) + (exp(min(x, 0.0)) - 1.0); } \
    T sigmoid(T x) { return 1.0 / (1.0 + exp(-max(x, -87.0))); } \
    T silu(T x) { return x * sigmoid(x); } \
    T softplus(T x) { return max(x, 0.0) + log(1.0 + exp(-abs(x))); } \
    T gelu(T x) \
    { \
        T near = clamp(x, -12.0, 12.0); \
        return x * sigmoid(1.5957691 * (near + 0.044715 * near * near * near)); \
    }

#extension GL_EXT_shader_atomic_float : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_basic : require

DSHADE_FOR_VECTORS(DSHADE_ACTIVATIONS)

// Backward derivative of relu (activations.h:21).
float relu_bwd(float x, inout float d_x, float d_result)
{
    d_x += x == 0.0 ? 0.5 * d_result : x > 0.0 ? d_result : 0.0;
    return max(x, 0.0);
}

// Backward derivative of sigmoid (activations.h:21).
float sigmoid_bwd(float x, inout float d_x, float d_result)
{
    float exponential = exp(-max(x, -87.0));
    float result = 1.0 / (1.0 + exponential);

    // Backward sweep.
    float product = d_result * result;
    float chosen = -product == 0.0 ? 0.0 : exponential * result * product;
    d_x += x == -87.0 ? 0.5 * chosen : x > -87.0 ? chosen : 0.0;
    return result;
}

#endif
// How the loops of a matrix product are marked. A driver that unrolls both takes very long to compile the derivative,
// so the rows stay rolled. The columns are left to it: unrolled, they keep the vector in a GPU's registers.
// With DSHADE_SMALL_CODE they stay rolled too, which a CPU driver compiles several times faster.
#ifndef DSHADE_UNROLLING_H
#define DSHADE_UNROLLING_H

#define DSHADE_FOR_ROWS DSHADE_ROLLED for
#ifdef DSHADE_SMALL_CODE
#define DSHADE_FOR_COLUMNS DSHADE_ROLLED for
#else
#define DSHADE_FOR_COLUMNS for
#endif

#endif

// The elements of a dense layer in its buffer: a row of weights for each output, then the biases.
#define DENSE_SIZE(inputs, outputs) (uint((inputs) + 1) * uint(outputs))

// Defines void name(float x[inputs], uint first, out float y[outputs]), for the layer that starts at weights[first].
#define DENSE_LAYER(name, weights, inputs, outputs, activation) \
    void name(float dense_x[inputs], DSHADE_UINT dense_first, out float dense_y[outputs]) \
    { \
        DSHADE_FOR_ROWS (DSHADE_UINT dense_row = 0u; dense_row < uint(outputs); dense_row++) { \
            DSHADE_FLOAT dense_sum = float(weights[dense_first + uint(inputs) * uint(outputs) + dense_row]); \
            DSHADE_FOR_COLUMNS (uint dense_column = 0u; dense_column < uint(inputs); dense_column++) \
                dense_sum += float(weights[dense_first + dense_row * uint(inputs) + dense_column]) * \
                             dense_x[dense_column]; \
            dense_y[dense_row] = activation(dense_sum); \
        } \
    }

#define FREQUENCY_FEATURES(dimensions, octaves) (2 * (dimensions) * (octaves))

// Defines void name(float x[dimensions], out float features[FREQUENCY_FEATURES(dimensions, octaves)]).
// For each x in turn they are sin(pi x), cos(pi x), sin(2 pi x), cos(2 pi x), sin(4 pi x) and so on.
// Whole turns are taken off first, since Vulkan promises the accuracy of sin and cos only from -pi to pi.
#define FREQUENCY_ENCODING(name, dimensions, octaves) \
    void name(float x[dimensions], out float features[FREQUENCY_FEATURES(dimensions, octaves)]) \
    { \
        for (int axis = 0; axis < (dimensions); axis++) \
            for (int octave = 0; octave < (octaves); octave++) { \
                DSHADE_FLOAT part = x[axis], turns = 0.5 * float(1 << octave) * part; \
                float angle = 6.28318531 * (turns - round(turns)); \
                features[2 * (axis * (octaves) + octave)] = sin(angle); \
                features[2 * (axis * (octaves) + octave) + 1] = cos(angle); \
            } \
    }

#endif
// For both the host and the shaders. The buffer holds the three layers in turn, each as its rows and then its biases.
#define SIDE 128
#define OCTAVES 4
#define FEATURES (4 * OCTAVES)
#define WIDTH 32

#define SECOND_LAYER ((FEATURES + 1) * WIDTH)
#define THIRD_LAYER (SECOND_LAYER + (WIDTH + 1) * WIDTH)
#define WEIGHTS (THIRD_LAYER + (WIDTH + 1) * 3)

layout(binding = 1) readonly buffer Weights { float weights[]; };
layout(binding = 2) buffer Gradients { float d_weights[]; };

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

// The kernel for fit.h. It goes after a form's own `vec3 network(float features[FEATURES])`.
// Losses. Those of vectors are summed over the lanes.
#ifndef DSHADE_LOSSES_H
#define DSHADE_LOSSES_H

float dshade_sum(float x) { return x; }
float dshade_sum(DSHADE_FLOAT2 x) { return x.x + x.y; }
float dshade_sum(DSHADE_FLOAT3 x) { return x.x + x.y + x.z; }

// Backward derivative of dshade_sum (losses.h:8).
float dshade_sum_bwd(vec3 x, inout vec3 d_x, float d_result)
{
    d_x += d_result;
    return x.x + x.y + x.z;
}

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

// Backward derivative of squared_error (losses.h:25), by value.
float squared_error_bwd(vec3 value, inout vec3 d_value, vec3 target_2, float d_result)
{
    vec3 difference = value - target_2;

    // Backward sweep.
    vec3 d_x = vec3(0.0);
    float result = dshade_sum_bwd(difference * difference, d_x, d_result);
    d_value += 2.0 * d_x * difference;
    return result;
}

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

layout(binding = 5) buffer Losses { float losses[]; };
layout(binding = 6) buffer LossGradients { float d_losses[]; };
layout(binding = 7) readonly buffer Batch { uint batch[]; };
layout(binding = 8) readonly buffer Target { vec4 target[]; };
layout(binding = 9) writeonly buffer Image { vec4 image[]; };

FREQUENCY_ENCODING(encode, 2, OCTAVES)

// Backward derivative of main (kernel.glsl:13).
void main_bwd()
{
    uint pixel = batch[gl_GlobalInvocationID.x];
    float place[2] = float[2](float(pixel % 128u) / 128.0, float(pixel / 128u) / 128.0);
    float features[16];
    encode(place, features);
    float dense_y[32];
    [[dont_unroll]]
    for (uint dense_row = 0u; dense_row < 32u; dense_row++) {
        float dense_sum = weights[512u + dense_row];
        uint product = 16u * dense_row;
        [[dont_unroll]]
        for (uint dense_column = 0u; dense_column < 16u; dense_column++) {
            dense_sum += weights[product + dense_column] * features[dense_column];
        }
        dense_y[dense_row] = relu(dense_sum);
    }
    float dense_y_2[32];
    [[dont_unroll]]
    for (uint dense_row = 0u; dense_row < 32u; dense_row++) {
        float dense_sum = weights[1568u + dense_row];
        uint sum = 544u + 32u * dense_row;
        [[dont_unroll]]
        for (uint dense_column = 0u; dense_column < 32u; dense_column++) {
            dense_sum += weights[sum + dense_column] * dense_y[dense_column];
        }
        dense_y_2[dense_row] = relu(dense_sum);
    }
    float dense_y_3[3];
    [[dont_unroll]]
    for (uint dense_row = 0u; dense_row < 3u; dense_row++) {
        float dense_sum = weights[1696u + dense_row];
        uint sum = 1600u + 32u * dense_row;
        [[dont_unroll]]
        for (uint dense_column = 0u; dense_column < 32u; dense_column++) {
            dense_sum += weights[sum + dense_column] * dense_y_2[dense_column];
        }
        dense_y_3[dense_row] = sigmoid(dense_sum);
    }
    vec3 colour = vec3(dense_y_3[0], dense_y_3[1], dense_y_3[2]);

    // Backward sweep.
    float d_losses_2 = d_losses[gl_GlobalInvocationID.x];
    d_losses[gl_GlobalInvocationID.x] = 0.0;
    float d_numerator = d_losses_2 / 3.0;
    vec3 d_colour = vec3(0.0);
    squared_error_bwd(colour, d_colour, target[pixel].xyz, d_numerator);
    float d_dense_y[3] = float[3](0.0, 0.0, 0.0);
    d_dense_y[2] = d_colour.z;
    d_dense_y[1] = d_colour.y;
    d_dense_y[0] = d_colour.x;
    float d_dense_y_2[32];
    for (int i = 0; i < 32; i++) d_dense_y_2[i] = 0.0;
    // The loop at arrays.comp:11 runs forward again, because it only sums; stores nothing.
    [[dont_unroll]]
    for (uint dense_row = 0u; dense_row < 3u; dense_row++) {
        uint index = 1696u + dense_row;
        float dense_sum = weights[index];
        uint sum = 1600u + 32u * dense_row;
        [[dont_unroll]]
        for (uint dense_column = 0u; dense_column < 32u; dense_column++) {
            dense_sum += weights[sum + dense_column] * dense_y_2[dense_column];
        }

        float d_dense_sum = 0.0;
        sigmoid_bwd(dense_sum, d_dense_sum, d_dense_y[dense_row]);
        uint lanes = subgroupAdd(1u);
        uint own_turn = subgroupExclusiveAdd(1u);
        float held_d_weights = 0.0;
        uint turn = 0u;
        uint held_index = 0u;
        // The loop at arrays.comp:11 runs forward again, because it only sums; stores nothing.
        [[dont_unroll]]
        for (uint dense_column = 0u; dense_column < 32u; dense_column++) {
            uint index_2 = sum + dense_column;

            float d_dense_x_dense_column = d_dense_sum == 0.0 ? 0.0 : d_dense_sum * weights[index_2];
            d_dense_y_2[dense_column] += d_dense_x_dense_column;
            float d_weights_value = d_dense_sum == 0.0 ? 0.0 : d_dense_sum * dense_y_2[dense_column];
            bool are_together = subgroupAdd(1u) == lanes;
            float wave_sum = subgroupAdd(d_weights_value);
            bool holds = !are_together;
            if (turn == lanes || holds) {
                if (held_d_weights != 0.0) atomicAdd(d_weights[held_index], held_d_weights);
                held_d_weights = 0.0;
                turn = 0u;
            }
            bool is_own_turn = turn == own_turn || holds;
            held_index = is_own_turn ? index_2 : held_index;
            held_d_weights = is_own_turn ? (are_together ? wave_sum : d_weights_value) : held_d_weights;
            turn = are_together ? turn + 1u : lanes;
        }
        if (held_d_weights != 0.0) atomicAdd(d_weights[held_index], held_d_weights);
        float wave_sum = subgroupAdd(d_dense_sum);
        float gradient = subgroupElect() ? wave_sum : 0.0;
        if (gradient != 0.0) atomicAdd(d_weights[index], gradient);
    }
    uint lanes = subgroupAdd(1u);
    uint own_turn = subgroupExclusiveAdd(1u);
    float d_dense_y_3[32];
    for (int i = 0; i < 32; i++) d_dense_y_3[i] = 0.0;
    float held_d_weights = 0.0;
    uint turn = 0u;
    uint held_index = 0u;
    // The loop at arrays.comp:10 runs forward again, because it only sums; stores nothing.
    [[dont_unroll]]
    for (uint dense_row = 0u; dense_row < 32u; dense_row++) {
        uint index = 1568u + dense_row;
        float dense_sum = weights[index];
        uint sum = 544u + 32u * dense_row;
        [[dont_unroll]]
        for (uint dense_column = 0u; dense_column < 32u; dense_column++) {
            dense_sum += weights[sum + dense_column] * dense_y[dense_column];
        }

        float d_dense_sum = 0.0;
        relu_bwd(dense_sum, d_dense_sum, d_dense_y_2[dense_row]);
        float held_d_weights_2 = 0.0;
        uint turn_2 = 0u;
        uint held_index_2 = 0u;
        // The loop at arrays.comp:10 runs forward again, because it only sums; stores nothing.
        [[dont_unroll]]
        for (uint dense_column = 0u; dense_column < 32u; dense_column++) {
            uint index_2 = sum + dense_column;

            float d_dense_x_dense_column = d_dense_sum == 0.0 ? 0.0 : d_dense_sum * weights[index_2];
            d_dense_y_3[dense_column] += d_dense_x_dense_column;
            float d_weights_value = d_dense_sum == 0.0 ? 0.0 : d_dense_sum * dense_y[dense_column];
            bool are_together = subgroupAdd(1u) == lanes;
            float wave_sum = subgroupAdd(d_weights_value);
            bool holds = !are_together;
            if (turn_2 == lanes || holds) {
                if (held_d_weights_2 != 0.0) atomicAdd(d_weights[held_index_2], held_d_weights_2);
                held_d_weights_2 = 0.0;
                turn_2 = 0u;
            }
            bool is_own_turn = turn_2 == own_turn || holds;
            held_index_2 = is_own_turn ? index_2 : held_index_2;
            held_d_weights_2 = is_own_turn ? (are_together ? wave_sum : d_weights_value) : held_d_weights_2;
            turn_2 = are_together ? turn_2 + 1u : lanes;
        }
        if (held_d_weights_2 != 0.0) atomicAdd(d_weights[held_index_2], held_d_weights_2);
        bool are_together = subgroupAdd(1u) == lanes;
        float wave_sum = subgroupAdd(d_dense_sum);
        bool holds = !are_together;
        if (turn == lanes || holds) {
            if (held_d_weights != 0.0) atomicAdd(d_weights[held_index], held_d_weights);
            held_d_weights = 0.0;
            turn = 0u;
        }
        bool is_own_turn = turn == own_turn || holds;
        held_index = is_own_turn ? index : held_index;
        held_d_weights = is_own_turn ? (are_together ? wave_sum : d_dense_sum) : held_d_weights;
        turn = are_together ? turn + 1u : lanes;
    }
    if (held_d_weights != 0.0) atomicAdd(d_weights[held_index], held_d_weights);
    lanes = subgroupAdd(1u);
    own_turn = subgroupExclusiveAdd(1u);
    held_d_weights = 0.0;
    turn = 0u;
    held_index = 0u;
    // The loop at arrays.comp:9 runs forward again, because it only sums; stores nothing.
    [[dont_unroll]]
    for (uint dense_row = 0u; dense_row < 32u; dense_row++) {
        uint index = 512u + dense_row;
        float dense_sum = weights[index];
        uint product = 16u * dense_row;
        [[dont_unroll]]
        for (uint dense_column = 0u; dense_column < 16u; dense_column++) {
            dense_sum += weights[product + dense_column] * features[dense_column];
        }

        float d_dense_sum = 0.0;
        relu_bwd(dense_sum, d_dense_sum, d_dense_y_3[dense_row]);
        float held_d_weights_2 = 0.0;
        uint turn_2 = 0u;
        uint held_index_2 = 0u;
        // The loop at arrays.comp:9 runs forward again, because it only sums; stores nothing.
        [[dont_unroll]]
        for (uint dense_column = 0u; dense_column < 16u; dense_column++) {
            float d_weights_value = d_dense_sum == 0.0 ? 0.0 : d_dense_sum * features[dense_column];
            bool are_together = subgroupAdd(1u) == lanes;
            float wave_sum = subgroupAdd(d_weights_value);
            bool holds = !are_together;
            if (turn_2 == lanes || holds) {
                if (held_d_weights_2 != 0.0) atomicAdd(d_weights[held_index_2], held_d_weights_2);
                held_d_weights_2 = 0.0;
                turn_2 = 0u;
            }
            bool is_own_turn = turn_2 == own_turn || holds;
            held_index_2 = is_own_turn ? product + dense_column : held_index_2;
            held_d_weights_2 = is_own_turn ? (are_together ? wave_sum : d_weights_value) : held_d_weights_2;
            turn_2 = are_together ? turn_2 + 1u : lanes;
        }
        if (held_d_weights_2 != 0.0) atomicAdd(d_weights[held_index_2], held_d_weights_2);
        bool are_together = subgroupAdd(1u) == lanes;
        float wave_sum = subgroupAdd(d_dense_sum);
        bool holds = !are_together;
        if (turn == lanes || holds) {
            if (held_d_weights != 0.0) atomicAdd(d_weights[held_index], held_d_weights);
            held_d_weights = 0.0;
            turn = 0u;
        }
        bool is_own_turn = turn == own_turn || holds;
        held_index = is_own_turn ? index : held_index;
        held_d_weights = is_own_turn ? (are_together ? wave_sum : d_dense_sum) : held_d_weights;
        turn = are_together ? turn + 1u : lanes;
    }
    if (held_d_weights != 0.0) atomicAdd(d_weights[held_index], held_d_weights);
}

layout(local_size_x = 64) in;
void main()
{
    // These groups would only repeat the work of others.
    if (gl_WorkGroupID.y > 0u || gl_WorkGroupID.z > 0u) return;
    main_bwd();
}
