// flags: --bwd main
#version 450
// One tick of the soft body, with a thread for each mass. Every spring is a muscle, whose length follows a rhythm.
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
#extension GL_KHR_shader_subgroup_vote : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_basic : require

DSHADE_FOR_VECTORS(DSHADE_ACTIVATIONS)

// Backward derivative of softplus (activations.h:21).
float softplus_bwd(float x, inout float d_x, float d_result)
{
    float exponential = exp(-abs(x));
    float sum = 1.0 + exponential;

    // Backward sweep.
    d_x -= d_result / sum * exponential * sign(x);
    d_x += x == 0.0 ? 0.5 * d_result : x > 0.0 ? d_result : 0.0;
    return max(x, 0.0) + log(sum);
}

#endif
// The whole history: the masses after tick t + 1 lie beside those after tick t.
// For both the host and the shaders. The body is a grid of masses, each tied by springs to its eight neighbours.
#define COLUMNS 6
#define ROWS 3
#define MASSES (COLUMNS * ROWS)
#define SPACING 0.04
#define TICKS 400
// How far to the right the body should be after the last tick.
#define GOAL 0.5
// The springs from a mass to its right, upper left, upper and upper right neighbours have three controls each.
#define CONTROLS (12 * MASSES)

struct Mass {
    vec2 place, velocity;
};

layout(binding = 7) buffer History { Mass history[]; };
layout(binding = 8) buffer HistoryGradients { Mass d_history[]; };

layout(binding = 1) readonly buffer Controls { float controls[]; };
layout(binding = 2) buffer ControlGradients { float d_controls[]; };
layout(binding = 9) readonly buffer Clock { int tick; };

const float DT = 0.004, GRAVITY = 6.0, RHYTHM = 20.0, REACH = 0.15;
const float STIFFNESS = 5000.0, DAMPING = 20.0;
const float GROUND_STIFFNESS = 8000.0, GROUND_SOFTNESS = 0.0015, FRICTION = 0.8, SLIP_SPEED = 0.15;
const ivec2 NEIGHBOURS[4] = {ivec2(1, 0), ivec2(-1, 1), ivec2(0, 1), ivec2(1, 1)};

float contraction(int spring)
{
    float phase = RHYTHM * DT * float(tick);
    return tanh(controls[3 * spring] * sin(phase) + controls[3 * spring + 1] * cos(phase) + controls[3 * spring + 2]);
}

// Backward derivative of contraction (tick.comp:15).
float contraction_bwd(int spring, float d_result)
{
    float phase = RHYTHM * DT * float(tick);
    int index = 3 * spring;
    float sin_phase = sin(phase);
    int index_2 = index + 1;
    float cos_phase = cos(phase);
    int index_3 = index + 2;
    float sum = controls[index] * sin_phase + controls[index_2] * cos_phase + controls[index_3];
    float exponential = exp(2.0 * sum);

    // Backward sweep.
    float d_sum = 4.0 / (exponential + 1.0 / exponential + 2.0) * d_result;
    float d_controls_value = d_result == 0.0 ? 0.0 : d_sum;
    if (subgroupAllEqual(index_3)) {
        float wave_sum = subgroupAdd(d_controls_value);
        d_controls_value = subgroupElect() ? wave_sum : 0.0;
    }
    if (d_controls_value != 0.0) atomicAdd(d_controls[index_3], d_controls_value);
    float d_controls_value_2 = d_result == 0.0 ? 0.0 : d_sum * cos_phase;
    if (subgroupAllEqual(index_2)) {
        float wave_sum = subgroupAdd(d_controls_value_2);
        d_controls_value_2 = subgroupElect() ? wave_sum : 0.0;
    }
    if (d_controls_value_2 != 0.0) atomicAdd(d_controls[index_2], d_controls_value_2);
    float d_controls_value_3 = d_result == 0.0 ? 0.0 : d_sum * sin_phase;
    if (subgroupAllEqual(index)) {
        float wave_sum = subgroupAdd(d_controls_value_3);
        d_controls_value_3 = subgroupElect() ? wave_sum : 0.0;
    }
    if (d_controls_value_3 != 0.0) atomicAdd(d_controls[index], d_controls_value_3);
    return tanh(sum);
}

vec2 spring_force(Mass own, Mass other, float rest)
{
    vec2 direction = normalize(other.place - own.place);
    float stretch = distance(other.place, own.place) - rest;
    return (STIFFNESS * stretch + DAMPING * dot(other.velocity - own.velocity, direction)) * direction;
}

// Backward derivative of spring_force (tick.comp:21).
vec2 spring_force_bwd(Mass own, inout Mass d_own, Mass other, inout Mass d_other, float rest, inout float d_rest,
    vec2 d_result)
{
    vec2 unnormalized = other.place - own.place;
    vec2 direction = normalize(unnormalized);
    float distance_place = distance(other.place, own.place);
    float stretch = distance_place - rest;
    vec2 difference = other.velocity - own.velocity;
    float sum = STIFFNESS * stretch + DAMPING * dot(difference, direction);

    // Backward sweep.
    vec2 product = d_result * sum;
    float d_sum = dot(d_result, direction);
    float d_product = d_sum * DAMPING;
    vec2 d_direction = product + d_product * difference;
    vec2 d_difference = d_product * direction;
    bool no_d_result = all(equal(d_result, vec2(0.0)));
    d_own.velocity += no_d_result ? vec2(0.0) : -d_difference;
    d_other.velocity += no_d_result ? vec2(0.0) : d_difference;
    float d_stretch = d_sum * STIFFNESS;
    vec2 product_2 = d_direction * inversesqrt(dot(unnormalized, unnormalized));
    vec2 sum_2 = d_stretch * (distance_place > 0.0 ? 1.0 / distance_place : 0.0) * unnormalized + product_2;
    vec2 d_unnormalized = sum_2 - dot(product_2, direction) * direction;
    d_own.place += no_d_result ? vec2(0.0) : -d_unnormalized;
    d_other.place += no_d_result ? vec2(0.0) : d_unnormalized;
    d_rest += no_d_result ? 0.0 : -d_stretch;
    return sum * direction;
}

// The ground is soft, and its friction smooth: a hard contact would have no useful gradient.
vec2 ground_force(Mass own)
{
    float push = GROUND_STIFFNESS * GROUND_SOFTNESS * softplus(-own.place.y / GROUND_SOFTNESS);
    return push * vec2(-FRICTION * tanh(own.velocity.x / SLIP_SPEED), 1.0 - tanh(own.velocity.y));
}

// Backward derivative of ground_force (tick.comp:29).
vec2 ground_force_bwd(Mass own, inout Mass d_own, vec2 d_result)
{
    float product = GROUND_STIFFNESS * GROUND_SOFTNESS;
    float x = -own.place.y / GROUND_SOFTNESS;
    float push = product * softplus(x);
    float ratio = own.velocity.x / SLIP_SPEED;
    float exponential = exp(2.0 * ratio);
    float exponential_2 = exp(2.0 * own.velocity.y);
    vec2 joined = vec2(-FRICTION * tanh(ratio), 1.0 - tanh(own.velocity.y));

    // Backward sweep.
    vec2 d_result_push = d_result * push;
    float d_push = dot(d_result, joined);
    float d_value = -d_result_push.y;
    float d_value_2 = -d_result_push.x * FRICTION;
    float chosen = d_value == 0.0 ? 0.0 : 4.0 / (exponential_2 + 1.0 / exponential_2 + 2.0) * d_value;
    float chosen_2 = d_value_2 == 0.0 ? 0.0 : 4.0 / (exponential + 1.0 / exponential + 2.0) * d_value_2 / SLIP_SPEED;
    d_own.velocity += vec2(chosen_2, chosen);
    float d_x = 0.0;
    softplus_bwd(x, d_x, d_push * product);
    d_own.place += vec2(0.0, -d_x / GROUND_SOFTNESS);
    return push * joined;
}

// Backward derivative of main (tick.comp:36).
void main_bwd()
{
    int mass = int(gl_GlobalInvocationID.x);
    int product = 18 * tick;
    int index = product + mass;
    Mass own = Mass(history[index].place, history[index].velocity);
    int index_2 = (tick + 1) * 18 + mass;

    // Backward sweep.
    vec2 d_history_2 = d_history[index_2].velocity;
    d_history[index_2].velocity = vec2(0.0);
    vec2 d_history_3 = d_history[index_2].place;
    d_history[index_2].place = vec2(0.0);
    d_history_2 += d_history_3 * DT;
    vec2 d_force = d_history_2 * DT;
    Mass d_own = Mass(vec2(0.0), vec2(0.0));
    // The loop at tick.comp:41 runs forward again, because it only sums; stores nothing.
    for (int i = 0; i < 8; i++) {
        ivec2 offset;
        if (i < 4) {
            offset = NEIGHBOURS[i % 4];
        } else {
            offset = -NEIGHBOURS[i % 4];
        }
        ivec2 cell = ivec2(mass % 6, mass / 6) + offset;

        if (!(cell.x < 0 || cell.x >= 6 || cell.y < 0 || cell.y >= 3)) {
            int other = 6 * cell.y + cell.x;
            float product_2 = 0.04 * length(vec2(offset));
            int spring = 4 * min(mass, other) + i % 4;
            float rest = product_2 * (1.0 - REACH * contraction(spring));
            int index_3 = product + other;
            Mass other_2 = Mass(history[index_3].place, history[index_3].velocity);
            Mass d_other = Mass(vec2(0.0), vec2(0.0));
            float d_rest = 0.0;
            spring_force_bwd(own, d_own, other_2, d_other, rest, d_rest, d_force);
            if (d_other.velocity.x != 0.0) {
                atomicAdd(d_history[index_3].velocity.x, d_other.velocity.x);
            }
            if (d_other.velocity.y != 0.0) {
                atomicAdd(d_history[index_3].velocity.y, d_other.velocity.y);
            }
            if (d_other.place.x != 0.0) atomicAdd(d_history[index_3].place.x, d_other.place.x);
            if (d_other.place.y != 0.0) atomicAdd(d_history[index_3].place.y, d_other.place.y);
            contraction_bwd(spring, -d_rest * product_2 * REACH);
        }
    }
    ground_force_bwd(own, d_own, d_force);
    vec2 d_history_place = d_history_3 + d_own.place;
    vec2 d_history_velocity = d_history_2 + d_own.velocity;
    if (d_history_velocity.x != 0.0) atomicAdd(d_history[index].velocity.x, d_history_velocity.x);
    if (d_history_velocity.y != 0.0) atomicAdd(d_history[index].velocity.y, d_history_velocity.y);
    if (d_history_place.x != 0.0) atomicAdd(d_history[index].place.x, d_history_place.x);
    if (d_history_place.y != 0.0) atomicAdd(d_history[index].place.y, d_history_place.y);
}

layout(local_size_x = MASSES) in;
void main()
{
    // These groups would only repeat the work of others.
    if (gl_WorkGroupID.y > 0u || gl_WorkGroupID.z > 0u) return;
    main_bwd();
}
