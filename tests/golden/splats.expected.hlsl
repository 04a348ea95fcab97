// flags: --bwd main
// A picture as 2D Gaussians, each seen through the ones before it.
// For both the host and the shader.
#define SIDE 128
#define SPLATS 200
// Adam moves every parameter at about the same rate, which would be too fast for places in picture widths.
#define PLACE_UNIT 0.15

struct Splat {
    float x, y; // in PLACE_UNITs
    float log_width, log_height, angle;
    float red, green, blue, opacity; // the last is a logit
};

[[vk::binding(1)]] StructuredBuffer<Splat> splats;

struct Splat_bits { uint x; uint y; uint log_width; uint log_height; uint angle; uint red; uint green; uint blue; uint opacity; };

[[vk::binding(2)]] RWStructuredBuffer<Splat_bits> d_splats;

// Activation functions, for float and its vectors. Each has a finite value and slope at every finite input.
#ifndef DSHADE_ACTIVATIONS_H
#define DSHADE_ACTIVATIONS_H
// HLSL's spellings, so that each library is written once. dshade searches the folder of the file's language,
// because no predefined macro tells the two apart in every compiler.
#ifndef DSHADE_LANGUAGE_H
#define DSHADE_LANGUAGE_H

#define DSHADE_ROLLED [loop]
#define DSHADE_CONSTANT static const
#define DSHADE_UINT uint
#define DSHADE_FLOAT float
#define DSHADE_FLOAT2 float2
#define DSHADE_FLOAT3 float3
#define DSHADE_FLOAT4 float4
#define DSHADE_FOR_VECTORS(DEFINE) DEFINE(float) DEFINE(float2) DEFINE(float3) DEFINE(float4)
#define DSHADE_BUFFER(slot, Element, name) [[vk::binding(slot)]] RWStructuredBuffer<Element> name
#define DSHADE_KERNEL(threads) [numthreads(threads, 1, 1)] void main(uint3 dshade_thread : SV_DispatchThreadID)
#define DSHADE_THREAD dshade_thread.x
#define DSHADE_BITS_OF(x) asuint(x)
#define DSHADE_FLOAT_OF(bits) asfloat(bits)
#define DSHADE_HALF_BITS_OF(x) f32tof16(x)
#define DSHADE_HALF_OF(bits) f16tof32(bits)
#define DSHADE_ATOMIC_ADD(place, value) InterlockedAdd(place, value)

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

DSHADE_FOR_VECTORS(DSHADE_ACTIVATIONS)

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

float3 colour_at(uint pixel)
{
    float2 place = (float2(pixel % SIDE, pixel / SIDE) + 0.5) / SIDE;
    float3 colour = 0.0;
    float uncovered = 1.0;
    for (uint i = 0; i < SPLATS; i++) {
        Splat splat = splats[i];
        float2 offset = place - PLACE_UNIT * float2(splat.x, splat.y);
        float2 axis = float2(cos(splat.angle), sin(splat.angle));
        float2 local = float2(dot(offset, axis), offset.y * axis.x - offset.x * axis.y) *
                       exp(-float2(splat.log_width, splat.log_height));
        float distance_squared = dot(local, local);
        if (distance_squared > 12.0) continue;
        float alpha = sigmoid(splat.opacity) * exp(-0.5 * distance_squared);
        colour += uncovered * alpha * float3(splat.red, splat.green, splat.blue);
        uncovered *= 1.0 - alpha;
    }
    return colour;
}

// The kernel for fit.h. It goes after the sample's own `float3 colour_at(uint pixel)`.
// Losses. Those of vectors are summed over the lanes.
#ifndef DSHADE_LOSSES_H
#define DSHADE_LOSSES_H

float dshade_sum(float x) { return x; }
float dshade_sum(DSHADE_FLOAT2 x) { return x.x + x.y; }
float dshade_sum(DSHADE_FLOAT3 x) { return x.x + x.y + x.z; }

// Backward derivative of dshade_sum (losses.h:8).
float dshade_sum_bwd(float3 x, inout float3 d_x, float d_result)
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
float squared_error_bwd(float3 value, inout float3 d_value, float3 target_2, float d_result)
{
    float3 difference = value - target_2;

    // Backward sweep.
    float3 d_x = 0.0;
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

[[vk::binding(5)]] RWStructuredBuffer<float> losses;
[[vk::binding(6)]] RWStructuredBuffer<float> d_losses;
[[vk::binding(7)]] StructuredBuffer<uint> batch;
[[vk::binding(8)]] StructuredBuffer<float4> target;

// 0 times this is 0, even if the factor has overflowed.
float capped(float factor)
{
    return clamp(factor, -3.4028235e38, 3.4028235e38);
}

void add_to_d_splats_opacity(uint index, float gradient)
{
    if (gradient == 0.0) return;
    uint size, stride;
    d_splats.GetDimensions(size, stride);
    if (index >= size) return;
    uint expected, seen = d_splats[index].opacity;
    [loop] do {
        expected = seen;
        uint sum = asuint(asfloat(expected) + gradient);
        InterlockedCompareExchange(d_splats[index].opacity, expected, sum, seen);
    } while (seen != expected);
}

void add_to_d_splats_blue(uint index, float gradient)
{
    if (gradient == 0.0) return;
    uint size, stride;
    d_splats.GetDimensions(size, stride);
    if (index >= size) return;
    uint expected, seen = d_splats[index].blue;
    [loop] do {
        expected = seen;
        uint sum = asuint(asfloat(expected) + gradient);
        InterlockedCompareExchange(d_splats[index].blue, expected, sum, seen);
    } while (seen != expected);
}

void add_to_d_splats_green(uint index, float gradient)
{
    if (gradient == 0.0) return;
    uint size, stride;
    d_splats.GetDimensions(size, stride);
    if (index >= size) return;
    uint expected, seen = d_splats[index].green;
    [loop] do {
        expected = seen;
        uint sum = asuint(asfloat(expected) + gradient);
        InterlockedCompareExchange(d_splats[index].green, expected, sum, seen);
    } while (seen != expected);
}

void add_to_d_splats_red(uint index, float gradient)
{
    if (gradient == 0.0) return;
    uint size, stride;
    d_splats.GetDimensions(size, stride);
    if (index >= size) return;
    uint expected, seen = d_splats[index].red;
    [loop] do {
        expected = seen;
        uint sum = asuint(asfloat(expected) + gradient);
        InterlockedCompareExchange(d_splats[index].red, expected, sum, seen);
    } while (seen != expected);
}

void add_to_d_splats_angle(uint index, float gradient)
{
    if (gradient == 0.0) return;
    uint size, stride;
    d_splats.GetDimensions(size, stride);
    if (index >= size) return;
    uint expected, seen = d_splats[index].angle;
    [loop] do {
        expected = seen;
        uint sum = asuint(asfloat(expected) + gradient);
        InterlockedCompareExchange(d_splats[index].angle, expected, sum, seen);
    } while (seen != expected);
}

void add_to_d_splats_log_height(uint index, float gradient)
{
    if (gradient == 0.0) return;
    uint size, stride;
    d_splats.GetDimensions(size, stride);
    if (index >= size) return;
    uint expected, seen = d_splats[index].log_height;
    [loop] do {
        expected = seen;
        uint sum = asuint(asfloat(expected) + gradient);
        InterlockedCompareExchange(d_splats[index].log_height, expected, sum, seen);
    } while (seen != expected);
}

void add_to_d_splats_log_width(uint index, float gradient)
{
    if (gradient == 0.0) return;
    uint size, stride;
    d_splats.GetDimensions(size, stride);
    if (index >= size) return;
    uint expected, seen = d_splats[index].log_width;
    [loop] do {
        expected = seen;
        uint sum = asuint(asfloat(expected) + gradient);
        InterlockedCompareExchange(d_splats[index].log_width, expected, sum, seen);
    } while (seen != expected);
}

void add_to_d_splats_y(uint index, float gradient)
{
    if (gradient == 0.0) return;
    uint size, stride;
    d_splats.GetDimensions(size, stride);
    if (index >= size) return;
    uint expected, seen = d_splats[index].y;
    [loop] do {
        expected = seen;
        uint sum = asuint(asfloat(expected) + gradient);
        InterlockedCompareExchange(d_splats[index].y, expected, sum, seen);
    } while (seen != expected);
}

void add_to_d_splats_x(uint index, float gradient)
{
    if (gradient == 0.0) return;
    uint size, stride;
    d_splats.GetDimensions(size, stride);
    if (index >= size) return;
    uint expected, seen = d_splats[index].x;
    [loop] do {
        expected = seen;
        uint sum = asuint(asfloat(expected) + gradient);
        InterlockedCompareExchange(d_splats[index].x, expected, sum, seen);
    } while (seen != expected);
}

// Backward derivative of main (fit.hlsli:11).
void main_bwd(uint3 id)
{
    uint pixel = batch[id.x];
    float2 place = (float2(float(pixel % 128u), float(pixel / 128u)) + 0.5) / 128.0;
    float3 colour = 0.0;
    float uncovered = 1.0;
    float saved_uncovered[200];
    for (uint i = 0u; i < 200u; i++) {
        saved_uncovered[int(i)] = uncovered;
        float splats_angle = splats[i].angle;
        float splats_red = splats[i].red;
        float splats_green = splats[i].green;
        float splats_blue = splats[i].blue;
        float splats_opacity = splats[i].opacity;
        float2 offset = place - 0.15 * float2(splats[i].x, splats[i].y);
        float cosine = cos(splats_angle);
        float sine = sin(splats_angle);
        float2 axis = float2(cosine, sine);
        float2 joined = float2(dot(offset, axis), offset.y * cosine - offset.x * sine);
        float2 local = joined * exp(-float2(splats[i].log_width, splats[i].log_height));
        float distance_squared = dot(local, local);
        if (!(distance_squared > 12.0)) {
            float alpha = sigmoid(splats_opacity) * exp(-0.5 * distance_squared);
            colour += uncovered * alpha * float3(splats_red, splats_green, splats_blue);
            uncovered *= 1.0 - alpha;
        }
    }

    // Backward sweep.
    float d_losses_2 = d_losses[id.x];
    d_losses[id.x] = 0.0;
    float3 d_colour = 0.0;
    squared_error_bwd(colour, d_colour, target[pixel].xyz, d_losses_2 / 3.0);
    uint lanes = WaveActiveSum(1u);
    uint lanes_before = WavePrefixSum(1u);
    uint own_turn = lanes_before - WaveReadLaneFirst(lanes_before);
    float d_uncovered = 0.0;
    float held_d_splats = 0.0;
    float held_d_splats_2 = 0.0;
    float held_d_splats_3 = 0.0;
    float held_d_splats_4 = 0.0;
    float held_d_splats_5 = 0.0;
    float held_d_splats_6 = 0.0;
    float held_d_splats_7 = 0.0;
    float held_d_splats_8 = 0.0;
    float held_d_splats_9 = 0.0;
    uint turn = 0u;
    uint held_index = 0u;
    // The loop at splats.hlsl:21 runs backward from a tape of at most 200 trips; stores 800 bytes.
    for (int trip = 199; trip >= 0; trip--) {
        uint i = uint(trip);
        uncovered = saved_uncovered[trip];
        float splats_angle = splats[i].angle;
        float splats_red = splats[i].red;
        float splats_green = splats[i].green;
        float splats_blue = splats[i].blue;
        float splats_opacity = splats[i].opacity;
        float2 offset = place - 0.15 * float2(splats[i].x, splats[i].y);
        float cosine = cos(splats_angle);
        float sine = sin(splats_angle);
        float2 axis = float2(cosine, sine);
        float2 joined = float2(dot(offset, axis), offset.y * cosine - offset.x * sine);
        float2 exponential = exp(-float2(splats[i].log_width, splats[i].log_height));
        float2 local = joined * exponential;
        float distance_squared = dot(local, local);

        float d_splats_opacity = 0.0;
        float d_distance_squared = 0.0;
        float d_splats_red = 0.0;
        float d_splats_green = 0.0;
        float d_splats_blue = 0.0;
        if (!(distance_squared > 12.0)) {
            float sigmoid_value = sigmoid(splats_opacity);
            float exponential_2 = exp(-0.5 * distance_squared);
            float alpha = sigmoid_value * exponential_2;
            float3 product = uncovered * alpha * d_colour;
            float d_uncovered_alpha = dot(d_colour, float3(splats_red, splats_green, splats_blue));
            d_splats_red = product.x;
            d_splats_green = product.y;
            d_splats_blue = product.z;
            float d_alpha = d_uncovered_alpha * uncovered - d_uncovered * capped(uncovered);
            d_uncovered = d_uncovered * capped(1.0 - alpha) + d_uncovered_alpha * alpha;
            d_distance_squared = d_alpha * sigmoid_value * exponential_2 * -0.5;
            d_splats_opacity = 0.0;
            sigmoid_bwd(splats_opacity, d_splats_opacity, d_alpha * exponential_2);
        }
        float product = 2.0 * d_distance_squared;
        float2 d_local = product * local;
        float2 product_2 = d_local * exponential;
        float2 d_exponent = d_local * joined * exponential;
        float d_product = -product_2.y;
        float2 product_3 = product_2.x * offset;
        float product_4 = (d_product * offset.x + product_3.y) * cosine;
        float2 d_offset = product_2.x * axis + float2(d_product * sine, product_2.y * cosine);
        float2 product_5 = 0.15 * d_offset;
        float d_splats_angle = product == 0.0 ? 0.0 : product_4 - (product_2.y * offset.y + product_3.x) * sine;
        float d_splats_log_height = product == 0.0 ? 0.0 : -d_exponent.y;
        float d_splats_log_width = product == 0.0 ? 0.0 : -d_exponent.x;
        float d_splats_y = product == 0.0 ? 0.0 : (-product_5).y;
        float d_splats_x = product == 0.0 ? 0.0 : (-product_5).x;
        bool are_together = WaveActiveSum(1u) == lanes;
        float wave_sum = WaveActiveSum(d_splats_opacity);
        float chosen = are_together ? wave_sum : d_splats_opacity;
        wave_sum = WaveActiveSum(d_splats_blue);
        float chosen_2 = are_together ? wave_sum : d_splats_blue;
        wave_sum = WaveActiveSum(d_splats_green);
        float chosen_3 = are_together ? wave_sum : d_splats_green;
        wave_sum = WaveActiveSum(d_splats_red);
        float chosen_4 = are_together ? wave_sum : d_splats_red;
        wave_sum = WaveActiveSum(d_splats_angle);
        float chosen_5 = are_together ? wave_sum : d_splats_angle;
        wave_sum = WaveActiveSum(d_splats_log_height);
        float chosen_6 = are_together ? wave_sum : d_splats_log_height;
        wave_sum = WaveActiveSum(d_splats_log_width);
        float chosen_7 = are_together ? wave_sum : d_splats_log_width;
        wave_sum = WaveActiveSum(d_splats_y);
        float chosen_8 = are_together ? wave_sum : d_splats_y;
        wave_sum = WaveActiveSum(d_splats_x);
        bool holds = !are_together;
        if (turn == lanes || holds) {
            add_to_d_splats_opacity(held_index, held_d_splats);
            add_to_d_splats_blue(held_index, held_d_splats_2);
            add_to_d_splats_green(held_index, held_d_splats_3);
            add_to_d_splats_red(held_index, held_d_splats_4);
            add_to_d_splats_angle(held_index, held_d_splats_5);
            add_to_d_splats_log_height(held_index, held_d_splats_6);
            add_to_d_splats_log_width(held_index, held_d_splats_7);
            add_to_d_splats_y(held_index, held_d_splats_8);
            add_to_d_splats_x(held_index, held_d_splats_9);
            held_d_splats = 0.0;
            held_d_splats_2 = 0.0;
            held_d_splats_3 = 0.0;
            held_d_splats_4 = 0.0;
            held_d_splats_5 = 0.0;
            held_d_splats_6 = 0.0;
            held_d_splats_7 = 0.0;
            held_d_splats_8 = 0.0;
            held_d_splats_9 = 0.0;
            turn = 0u;
        }
        bool is_own_turn = turn == own_turn || holds;
        held_index = is_own_turn ? i : held_index;
        held_d_splats_2 = is_own_turn ? chosen_2 : held_d_splats_2;
        held_d_splats_3 = is_own_turn ? chosen_3 : held_d_splats_3;
        held_d_splats_4 = is_own_turn ? chosen_4 : held_d_splats_4;
        held_d_splats_5 = is_own_turn ? chosen_5 : held_d_splats_5;
        held_d_splats_6 = is_own_turn ? chosen_6 : held_d_splats_6;
        held_d_splats_7 = is_own_turn ? chosen_7 : held_d_splats_7;
        held_d_splats_8 = is_own_turn ? chosen_8 : held_d_splats_8;
        held_d_splats_9 = is_own_turn ? (are_together ? wave_sum : d_splats_x) : held_d_splats_9;
        held_d_splats = is_own_turn ? chosen : held_d_splats;
        turn = are_together ? turn + 1u : lanes;
    }
    add_to_d_splats_opacity(held_index, held_d_splats);
    add_to_d_splats_blue(held_index, held_d_splats_2);
    add_to_d_splats_green(held_index, held_d_splats_3);
    add_to_d_splats_red(held_index, held_d_splats_4);
    add_to_d_splats_angle(held_index, held_d_splats_5);
    add_to_d_splats_log_height(held_index, held_d_splats_6);
    add_to_d_splats_log_width(held_index, held_d_splats_7);
    add_to_d_splats_y(held_index, held_d_splats_8);
    add_to_d_splats_x(held_index, held_d_splats_9);
}

[[vk::binding(9)]] RWStructuredBuffer<float4> image;

[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    // These groups would only repeat the work of others.
    if (id.y > 0u || id.z > 0u) return;
    main_bwd(id);
}
