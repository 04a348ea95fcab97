// flags: --bwd main
// Four views of a textured plastic ball and a metal one, under lights that move with the camera.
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
    float chosen = -d_result == 0.0 ? 0.0 : -d_result * result;
    float d_exponent = chosen == 0.0 ? 0.0 : exponential * result * chosen;
    d_x += x == -87.0 ? -0.5 * d_exponent : x > -87.0 ? -d_exponent : 0.0;
    return result;
}

// Backward derivative of sigmoid (activations.h:21).
float sigmoid_bwd_2(float x, inout float d_x, float d_result)
{
    float exponential = exp(-max(x, -87.0));
    float result = 1.0 / (1.0 + exponential);

    // Backward sweep.
    float chosen = -d_result == 0.0 ? 0.0 : -d_result * result;
    float chosen_2 = chosen == 0.0 ? 0.0 : -exponential * result * chosen;
    d_x += x == -87.0 ? 0.5 * chosen_2 : x > -87.0 ? chosen_2 : 0.0;
    return result;
}

// Keeps a NaN out of a product whose gradient is 0.
float3 gated(float3 gradient, float3 product)
{
    float chosen = gradient.x == 0.0 ? 0.0 : product.x;
    float chosen_2 = gradient.y == 0.0 ? 0.0 : product.y;
    return float3(chosen, chosen_2, gradient.z == 0.0 ? 0.0 : product.z);
}

float3 choose(bool3 condition, float3 a, float3 b)
{
    return float3(condition.x ? a.x : b.x, condition.y ? a.y : b.y, condition.z ? a.z : b.z);
}

// Backward derivative of sigmoid (activations.h:21).
float3 sigmoid_bwd_3(float3 x, inout float3 d_x, float3 d_result)
{
    float3 exponential = exp(-max(x, -87.0));
    float3 result = 1.0 / (1.0 + exponential);

    // Backward sweep.
    float3 gated_value = gated(-d_result, -d_result * result);
    float3 gated_value_2 = gated(gated_value, -exponential * result * gated_value);
    d_x += choose(x == -87.0, 0.5 * gated_value_2, choose(x > -87.0, gated_value_2, float3(0.0, 0.0, 0.0)));
    return result;
}

#endif
// For both the host and the shader. The picture is two by two views.
#define SIDE 256
#define TEXTURE_SIDE 48

// The parameters are logits, which keeps each value between 0 and 1. The albedo's texels come last, as red, green,
// blue.
#define PLASTIC_ROUGHNESS 0
#define PLASTIC_SPECULAR 1
#define METAL_ROUGHNESS 2
#define METAL_TINT 3
#define ALBEDO 6
#define PARAMETERS (ALBEDO + 3 * TEXTURE_SIDE * TEXTURE_SIDE)

[[vk::binding(1)]] StructuredBuffer<float> logits;
[[vk::binding(2)]] RWStructuredBuffer<uint> d_logits;

static const float PI = 3.14159265;

// GGX with Smith's masking and Schlick's Fresnel term, times the cosine of the light.
float3 microfacets(float3 normal, float3 eye, float3 light, float roughness, float3 head_on)
{
    float3 halfway = normalize(eye + light);
    float alpha2 = pow(roughness, 4.0), on_light = saturate(dot(normal, light)), on_eye = saturate(dot(normal, eye));
    float spread = 1.0 + (alpha2 - 1.0) * dot(normal, halfway) * dot(normal, halfway);
    float masking = (on_light + sqrt(lerp(on_light * on_light, 1.0, alpha2))) *
                    (on_eye + sqrt(lerp(on_eye * on_eye, 1.0, alpha2)));
    float3 fresnel = head_on + (1.0 - head_on) * pow(saturate(1.0 - dot(eye, halfway)), 5.0);
    return fresnel * (alpha2 * on_light / (PI * spread * spread * masking));
}

// Backward derivative of microfacets (material.hlsl:11), by roughness, head_on.
float3 microfacets_bwd(float3 normal, float3 eye, float3 light, float roughness, inout float d_roughness,
    float3 head_on, inout float3 d_head_on, float3 d_result)
{
    float3 halfway = normalize(eye + light);
    float roughness_squared = roughness * roughness;
    float alpha2 = roughness_squared * roughness_squared;
    float on_light = saturate(dot(normal, light));
    float on_eye = saturate(dot(normal, eye));
    float dot_normal = dot(normal, halfway);
    float spread = 1.0 + (alpha2 - 1.0) * dot_normal * dot_normal;
    float on_light_squared = on_light * on_light;
    float root = sqrt(lerp(on_light_squared, 1.0, alpha2));
    float sum = on_light + root;
    float on_eye_squared = on_eye * on_eye;
    float root_2 = sqrt(lerp(on_eye_squared, 1.0, alpha2));
    float sum_2 = on_eye + root_2;
    float masking = sum * sum_2;
    float base = saturate(1.0 - dot(eye, halfway));
    float product = base * base;
    float product_2 = product * product * base;
    float3 fresnel = head_on + (1.0 - head_on) * product_2;
    float product_3 = PI * spread;
    float product_4 = product_3 * spread;
    float denominator = product_4 * masking;
    float ratio = alpha2 * on_light / denominator;

    // Backward sweep.
    float3 d_fresnel = d_result * ratio;
    float d_ratio = dot(gated(d_result, d_result * fresnel), float3(1.0, 1.0, 1.0));
    float d_numerator = d_ratio / denominator;
    float d_denominator = d_ratio == 0.0 ? 0.0 : -d_numerator * ratio;
    float d_masking = d_denominator * product_4;
    float d_spread = d_denominator * masking * 2.0 * product_3;
    float product_5 = d_masking * sum * (root_2 > 0.0 ? 0.5 / root_2 : 0.0) * (1.0 - on_eye_squared);
    float product_6 = d_masking * sum_2 * (root > 0.0 ? 0.5 / root : 0.0) * (1.0 - on_light_squared);
    float chosen = d_denominator == 0.0 ? 0.0 : product_5 + product_6 + d_spread * dot_normal * dot_normal;
    float d_alpha2 = (d_ratio == 0.0 ? 0.0 : d_numerator * on_light) + chosen;
    d_roughness += d_alpha2 == 0.0 ? 0.0 : 4.0 * (roughness_squared * roughness) * d_alpha2;
    float3 chosen_2 = all(d_result == 0.0) ? 0.0 : d_fresnel - d_fresnel * product_2;
    d_head_on += chosen_2;
    return fresnel * ratio;
}


struct Plastic
{
    float3 albedo;
    float roughness;
    float specular;
};

float3 Plastic_under_sky(Plastic self, float3 normal, float3 eye)
{
    return self.albedo * (0.2 + 0.1 * normal.y);
}

float3 Plastic_under_light(Plastic self, float3 normal, float3 eye, float3 light)
{
    float3 head_on = self.specular;
    float3 microfacets_normal = microfacets(normal, eye, light, self.roughness, head_on);
    return self.albedo * saturate(dot(normal, light)) / PI + microfacets_normal;
}

// Backward derivative of Plastic_under_light (material.hlsl:33), by self.
float3 Plastic_under_light_bwd(Plastic self, inout Plastic d_self, float3 normal, float3 eye, float3 light,
    float3 d_result)
{
    float3 head_on = self.specular;
    float clamped = saturate(dot(normal, light));

    // Backward sweep.
    float d_roughness = 0.0;
    float3 d_head_on = 0.0;
    float3 microfacets_normal = microfacets_bwd(normal, eye, light, self.roughness, d_roughness, head_on, d_head_on,
        d_result);
    d_self.roughness += d_roughness;
    d_self.albedo += d_result / PI * clamped;
    d_self.specular += dot(d_head_on, float3(1.0, 1.0, 1.0));
    return self.albedo * clamped / PI + microfacets_normal;
}

// Backward derivative of Plastic_under_sky (material.hlsl:39), by self.
float3 Plastic_under_sky_bwd(Plastic self, inout Plastic d_self, float3 normal, float3 eye, float3 d_result)
{
    float sum = 0.2 + 0.1 * normal.y;

    // Backward sweep.
    float3 sum_2 = d_self.albedo + (all(d_result == 0.0) ? 0.0 : d_result * sum);
    d_self.albedo = sum_2;
    return self.albedo * sum;
}

struct Metal
{
    float3 tint;
    float roughness;
};

float3 Metal_under_sky(Metal self, float3 normal, float3 eye)
{
    float sum = 0.08 + 0.4 * sigmoid(reflect(-eye, normal).y / (self.roughness * self.roughness));
    return self.tint * sum;
}

struct IMaterial
{
    uint kind;
    float slot_0;
    float slot_1;
    float slot_2;
    float slot_3;
    float slot_4;
};

float3 IMaterial_under_sky(IMaterial self, float3 normal, float3 eye)
{
    if (self.kind == 0u) {
        Plastic as_Plastic = {float3(self.slot_0, self.slot_1, self.slot_2), self.slot_3, self.slot_4};
        return Plastic_under_sky(as_Plastic, normal, eye);
    }
    Metal as_Metal = {float3(self.slot_0, self.slot_1, self.slot_2), self.slot_3};
    return Metal_under_sky(as_Metal, normal, eye);
}

float3 Metal_under_light(Metal self, float3 normal, float3 eye, float3 light)
{
    return microfacets(normal, eye, light, self.roughness, self.tint);
}

float3 IMaterial_under_light(IMaterial self, float3 normal, float3 eye, float3 light)
{
    if (self.kind == 0u) {
        Plastic as_Plastic = {float3(self.slot_0, self.slot_1, self.slot_2), self.slot_3, self.slot_4};
        return Plastic_under_light(as_Plastic, normal, eye, light);
    }
    Metal as_Metal = {float3(self.slot_0, self.slot_1, self.slot_2), self.slot_3};
    return Metal_under_light(as_Metal, normal, eye, light);
}

// Backward derivative of Metal_under_light (material.hlsl:47), by self.
float3 Metal_under_light_bwd(Metal self, inout Metal d_self, float3 normal, float3 eye, float3 light, float3 d_result)
{
    float d_roughness = 0.0;
    float3 d_tint = 0.0;
    float3 result = microfacets_bwd(normal, eye, light, self.roughness, d_roughness, self.tint, d_tint, d_result);
    d_self.tint += d_tint;
    d_self.roughness += d_roughness;
    return result;
}

struct IMaterial_Differential
{
    float slot_0;
    float slot_1;
    float slot_2;
    float slot_3;
    float slot_4;
};

// Backward derivative of IMaterial_under_light (material.hlsl:24), by self.
float3 IMaterial_under_light_bwd(IMaterial self, inout IMaterial_Differential d_self, float3 normal, float3 eye,
    float3 light, float3 d_result)
{
    if (self.kind == 0u) {
        Plastic as_Plastic = {float3(self.slot_0, self.slot_1, self.slot_2), self.slot_3, self.slot_4};
        Plastic d_as_Plastic = (Plastic)0;
        float3 result = Plastic_under_light_bwd(as_Plastic, d_as_Plastic, normal, eye, light, d_result);
        d_self.slot_4 += d_as_Plastic.specular;
        d_self.slot_3 += d_as_Plastic.roughness;
        d_self.slot_2 += d_as_Plastic.albedo.z;
        d_self.slot_1 += d_as_Plastic.albedo.y;
        d_self.slot_0 += d_as_Plastic.albedo.x;
        return result;
    }
    Metal as_Metal = {float3(self.slot_0, self.slot_1, self.slot_2), self.slot_3};
    Metal d_as_Metal = (Metal)0;
    float3 result = Metal_under_light_bwd(as_Metal, d_as_Metal, normal, eye, light, d_result);
    d_self.slot_3 += d_as_Metal.roughness;
    d_self.slot_2 += d_as_Metal.tint.z;
    d_self.slot_1 += d_as_Metal.tint.y;
    d_self.slot_0 += d_as_Metal.tint.x;
    return result;
}

// Backward derivative of Metal_under_sky (material.hlsl:52), by self.
float3 Metal_under_sky_bwd(Metal self, inout Metal d_self, float3 normal, float3 eye, float3 d_result)
{
    float denominator = self.roughness * self.roughness;
    float x = reflect(-eye, normal).y / denominator;
    float sum = 0.08 + 0.4 * sigmoid(x);

    // Backward sweep.
    float d_x = 0.0;
    sigmoid_bwd(x, d_x, 0.4 * dot(gated(d_result, d_result * self.tint), float3(1.0, 1.0, 1.0)));
    float sum_2 = d_self.roughness + (-d_x == 0.0 ? 0.0 : -d_x / denominator * x * 2.0 * self.roughness);
    d_self.roughness = sum_2;
    float3 sum_3 = d_self.tint + (all(d_result == 0.0) ? 0.0 : d_result * sum);
    d_self.tint = sum_3;
    return self.tint * sum;
}

// Backward derivative of IMaterial_under_sky (material.hlsl:25), by self.
float3 IMaterial_under_sky_bwd(IMaterial self, inout IMaterial_Differential d_self, float3 normal, float3 eye,
    float3 d_result)
{
    if (self.kind == 0u) {
        Plastic as_Plastic = {float3(self.slot_0, self.slot_1, self.slot_2), self.slot_3, self.slot_4};
        Plastic d_as_Plastic = (Plastic)0;
        float3 result = Plastic_under_sky_bwd(as_Plastic, d_as_Plastic, normal, eye, d_result);
        d_self.slot_4 += d_as_Plastic.specular;
        d_self.slot_3 += d_as_Plastic.roughness;
        d_self.slot_2 += d_as_Plastic.albedo.z;
        d_self.slot_1 += d_as_Plastic.albedo.y;
        d_self.slot_0 += d_as_Plastic.albedo.x;
        return result;
    }
    Metal as_Metal = {float3(self.slot_0, self.slot_1, self.slot_2), self.slot_3};
    Metal d_as_Metal = (Metal)0;
    float3 result = Metal_under_sky_bwd(as_Metal, d_as_Metal, normal, eye, d_result);
    d_self.slot_3 += d_as_Metal.roughness;
    d_self.slot_2 += d_as_Metal.tint.z;
    d_self.slot_1 += d_as_Metal.tint.y;
    d_self.slot_0 += d_as_Metal.tint.x;
    return result;
}

float3 three_logits(int first)
{
    return float3(logits[first], logits[first + 1], logits[first + 2]);
}

void add_to_d_logits(uint index, float gradient)
{
    if (gradient == 0.0) return;
    uint size, stride;
    d_logits.GetDimensions(size, stride);
    if (index >= size) return;
    uint expected, seen = d_logits[index];
    [loop] do {
        expected = seen;
        uint sum = asuint(asfloat(expected) + gradient);
        InterlockedCompareExchange(d_logits[index], expected, sum, seen);
    } while (seen != expected);
}

// Backward derivative of three_logits (material.hlsl:58).
float3 three_logits_bwd(int first, float3 d_result)
{
    int index = first + 1;
    int index_2 = first + 2;

    // Backward sweep.
    float d_logits_value = d_result.x;
    float d_logits_value_2 = d_result.y;
    float d_logits_value_3 = d_result.z;
    if (WaveActiveAllEqual(index_2)) {
        float wave_sum = WaveActiveSum(d_logits_value_3);
        d_logits_value_3 = WaveIsFirstLane() ? wave_sum : 0.0;
    }
    add_to_d_logits(uint(index_2), d_logits_value_3);
    if (WaveActiveAllEqual(index)) {
        float wave_sum = WaveActiveSum(d_logits_value_2);
        d_logits_value_2 = WaveIsFirstLane() ? wave_sum : 0.0;
    }
    add_to_d_logits(uint(index), d_logits_value_2);
    if (WaveActiveAllEqual(first)) {
        float wave_sum = WaveActiveSum(d_logits_value);
        d_logits_value = WaveIsFirstLane() ? wave_sum : 0.0;
    }
    add_to_d_logits(uint(first), d_logits_value);
    return float3(logits[first], logits[index], logits[index_2]);
}

float3 texel(int x, int y)
{
    return three_logits(ALBEDO + 3 * (clamp(y, 0, TEXTURE_SIDE - 1) * TEXTURE_SIDE + clamp(x, 0, TEXTURE_SIDE - 1)));
}

// Backward derivative of texel (material.hlsl:63).
float3 texel_bwd(int x, int y, float3 d_result)
{
    int first = 6 + 3 * (48 * clamp(y, 0, 47) + clamp(x, 0, 47));

    // Backward sweep.
    float3 result = three_logits_bwd(first, d_result);
    return result;
}

// The texture is wrapped around the ball's equator.
float3 albedo_at(float3 normal)
{
    float2 place = float2(0.5 + atan2(normal.x, normal.z) / (2.0 * PI), 0.5 - 0.5 * normal.y) * TEXTURE_SIDE - 0.5;
    int2 corner = int2(floor(place));
    float2 share = frac(place);
    return sigmoid(lerp(lerp(texel(corner.x, corner.y), texel(corner.x + 1, corner.y), share.x),
                        lerp(texel(corner.x, corner.y + 1), texel(corner.x + 1, corner.y + 1), share.x), share.y));
}

// Backward derivative of albedo_at (material.hlsl:69).
float3 albedo_at_bwd(float3 normal, float3 d_result)
{
    float2 product = 48.0 * float2(0.5 + atan2(normal.x, normal.z) / (2.0 * PI), 0.5 - 0.5 * normal.y);
    float2 place = product - 0.5;
    int2 corner = int2(floor(place));
    float2 share = frac(place);
    int x = corner.x + 1;
    float3 blend = lerp(texel(corner.x, corner.y), texel(x, corner.y), share.x);
    float one_minus_share_x = 1.0 - share.x;
    int y = corner.y + 1;
    float3 x_2 = lerp(blend, lerp(texel(corner.x, y), texel(x, y), share.x), share.y);

    // Backward sweep.
    float3 d_x = 0.0;
    float3 result = sigmoid_bwd_3(x_2, d_x, d_result);
    float3 d_blend = d_x * share.y;
    float3 d_blend_2 = d_x * (1.0 - share.y);
    bool no_d_x = all(d_x == 0.0);
    texel_bwd(x, y, no_d_x ? 0.0 : d_blend * share.x);
    texel_bwd(corner.x, y, no_d_x ? 0.0 : d_blend * one_minus_share_x);
    texel_bwd(x, corner.y, no_d_x ? 0.0 : d_blend_2 * share.x);
    texel_bwd(corner.x, corner.y, no_d_x ? 0.0 : d_blend_2 * one_minus_share_x);
    return result;
}

IMaterial material_at(bool is_metal, float3 normal)
{
    float result_slot_3;
    float result_slot_0;
    float result_slot_1;
    float result_slot_2;
    float result_slot_4;
    uint result_kind;
    if (is_metal) {
        float3 sigmoid_value = sigmoid(three_logits(3));
        result_slot_3 = sigmoid(logits[2]);
        result_slot_0 = sigmoid_value.x;
        result_slot_1 = sigmoid_value.y;
        result_slot_2 = sigmoid_value.z;
        result_kind = 1u;
        result_slot_4 = 0.0;
    } else {
        float3 albedo_at_normal = albedo_at(normal);
        result_slot_3 = sigmoid(logits[0]);
        result_slot_4 = sigmoid(logits[1]);
        result_slot_0 = albedo_at_normal.x;
        result_slot_1 = albedo_at_normal.y;
        result_slot_2 = albedo_at_normal.z;
        result_kind = 0u;
    }
    IMaterial result = {result_kind, result_slot_0, result_slot_1, result_slot_2, result_slot_3, result_slot_4};
    return result;
}

// Backward derivative of material_at (material.hlsl:78).
IMaterial material_at_bwd(bool is_metal, float3 normal, IMaterial_Differential d_result)
{
    float sigmoid_value;
    float result_slot_0;
    float result_slot_1;
    float result_slot_2;
    float sigmoid_value_2;
    uint result_kind;
    if (is_metal) {
        float d_logits_value = 0.0;
        sigmoid_value = sigmoid_bwd_2(logits[2], d_logits_value, d_result.slot_3);
        float wave_sum = WaveActiveSum(d_logits_value);
        add_to_d_logits(2u, WaveIsFirstLane() ? wave_sum : 0.0);
        float3 d_sigmoid_value = float3(d_result.slot_0, d_result.slot_1, d_result.slot_2);
        float3 d_x = 0.0;
        float3 sigmoid_value_3 = sigmoid_bwd_3(three_logits(3), d_x, d_sigmoid_value);
        three_logits_bwd(3, d_x);
        result_slot_0 = sigmoid_value_3.x;
        result_slot_1 = sigmoid_value_3.y;
        result_slot_2 = sigmoid_value_3.z;
        result_kind = 1u;
        sigmoid_value_2 = 0.0;
    } else {
        float d_logits_value = 0.0;
        sigmoid_value_2 = sigmoid_bwd_2(logits[1], d_logits_value, d_result.slot_4);
        float wave_sum = WaveActiveSum(d_logits_value);
        add_to_d_logits(1u, WaveIsFirstLane() ? wave_sum : 0.0);
        float d_logits_value_2 = 0.0;
        sigmoid_value = sigmoid_bwd_2(logits[0], d_logits_value_2, d_result.slot_3);
        wave_sum = WaveActiveSum(d_logits_value_2);
        add_to_d_logits(0u, WaveIsFirstLane() ? wave_sum : 0.0);
        float3 albedo_at_normal = albedo_at_bwd(normal, float3(d_result.slot_0, d_result.slot_1, d_result.slot_2));
        result_slot_0 = albedo_at_normal.x;
        result_slot_1 = albedo_at_normal.y;
        result_slot_2 = albedo_at_normal.z;
        result_kind = 0u;
    }
    IMaterial result = {result_kind, result_slot_0, result_slot_1, result_slot_2, sigmoid_value, sigmoid_value_2};
    return result;
}

static const float MISSED = 100.0;

float distance_to_ball(float3 origin, float3 direction, float3 centre, float radius)
{
    float along = dot(centre - origin, direction);
    float depth2 = radius * radius - dot(centre - origin, centre - origin) + along * along;
    return depth2 > 0.0 ? along - sqrt(depth2) : MISSED;
}

float3 colour_at(uint pixel)
{
    uint2 cell = uint2(pixel % 256u, pixel / 256u);
    uint2 view = cell / 128u;
    float2 screen = (float2(cell % 128u) + 0.5) / 64.0 - 1.0;
    float azimuth = 0.5 * PI * float(2u * view.y + view.x);
    float3 eye = normalize(float3(sin(azimuth), view.x == 0u ? 0.35 : -0.2, cos(azimuth)));
    float3 right = normalize(cross(float3(0.0, 1.0, 0.0), eye));
    float3 up = cross(eye, right);
    float3 origin = 5.0 * eye + 1.5 * (screen.x * right - screen.y * up);
    float3 moon = float3(0.95, 0.8, 0.95);
    float3 direction = -eye;
    float to_plastic = distance_to_ball(origin, direction, float3(0.0, 0.0, 0.0), 1.1);
    float to_metal = distance_to_ball(origin, direction, moon, 0.45);
    float min_to_plastic = min(to_plastic, to_metal);
    if (min_to_plastic == MISSED) return float3(0.12, 0.12, 0.14);
    bool is_metal = to_metal < to_plastic;
    float3 hit = origin - min_to_plastic * eye;
    float3 normal = normalize(is_metal ? hit - moon : hit);
    IMaterial material = material_at(is_metal, normal);
    float3 light = IMaterial_under_sky(material, normal, eye);
    float3 light_2 = normalize(eye + 0.7 * up - 0.8 * right);
    light += 2.2 * IMaterial_under_light(material, normal, eye, light_2);
    float3 light_3 = normalize(0.5 * eye - 0.3 * up + right);
    light += 0.9 * IMaterial_under_light(material, normal, eye, light_3);
    return sqrt(tanh(light));
}

// Backward derivative of colour_at (material.hlsl:97).
float3 colour_at_bwd(uint pixel, float3 d_result)
{
    uint2 cell = uint2(pixel % 256u, pixel / 256u);
    uint2 view = cell / 128u;
    float2 screen = (float2(cell % 128u) + 0.5) / 64.0 - 1.0;
    float azimuth = 0.5 * PI * float(2u * view.y + view.x);
    float3 eye = normalize(float3(sin(azimuth), view.x == 0u ? 0.35 : -0.2, cos(azimuth)));
    float3 right = normalize(cross(float3(0.0, 1.0, 0.0), eye));
    float3 up = cross(eye, right);
    float3 origin = 5.0 * eye + 1.5 * (screen.x * right - screen.y * up);
    float3 moon = float3(0.95, 0.8, 0.95);
    float3 direction = -eye;
    float to_plastic = distance_to_ball(origin, direction, float3(0.0, 0.0, 0.0), 1.1);
    float to_metal = distance_to_ball(origin, direction, moon, 0.45);
    float min_to_plastic = min(to_plastic, to_metal);

    // Backward sweep.
    if (min_to_plastic == MISSED) return float3(0.12, 0.12, 0.14);
    bool is_metal = to_metal < to_plastic;
    float3 hit = origin - min_to_plastic * eye;
    float3 normal = normalize(is_metal ? hit - moon : hit);
    IMaterial material = material_at(is_metal, normal);
    float3 light = IMaterial_under_sky(material, normal, eye);
    float3 light_2 = normalize(eye + 0.7 * up - 0.8 * right);
    light += 2.2 * IMaterial_under_light(material, normal, eye, light_2);
    float3 light_3 = normalize(0.5 * eye - 0.3 * up + right);
    light += 0.9 * IMaterial_under_light(material, normal, eye, light_3);
    float3 exponential = exp(2.0 * light);
    float3 result = sqrt(tanh(light));
    float3 d_radicand = d_result * choose(result > 0.0, 0.5 / result, float3(0.0, 0.0, 0.0));
    float3 d_light = gated(d_result, 4.0 / (exponential + 1.0 / exponential + 2.0) * d_radicand);
    IMaterial_Differential d_material = (IMaterial_Differential)0;
    IMaterial_under_light_bwd(material, d_material, normal, eye, light_3, 0.9 * d_light);
    IMaterial_under_light_bwd(material, d_material, normal, eye, light_2, 2.2 * d_light);
    IMaterial_under_sky_bwd(material, d_material, normal, eye, d_light);
    material_at_bwd(is_metal, normal, d_material);
    return result;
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
    float3 product = 2.0 * d_x;
    d_value += gated(product, product * difference);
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

// Backward derivative of main (fit.hlsli:11).
void main_bwd(uint3 id)
{
    uint pixel = batch[id.x];
    float3 colour = colour_at(pixel);

    // Backward sweep.
    float d_losses_2 = d_losses[id.x];
    d_losses[id.x] = 0.0;
    float3 d_colour = 0.0;
    squared_error_bwd(colour, d_colour, target[pixel].xyz, d_losses_2 / 3.0);
    colour_at_bwd(pixel, d_colour);
}

[[vk::binding(9)]] RWStructuredBuffer<float4> image;

[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    // These groups would only repeat the work of others.
    if (id.y > 0u || id.z > 0u) return;
    main_bwd(id);
}
