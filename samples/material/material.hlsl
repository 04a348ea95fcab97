// Four views of a textured plastic ball and a metal one, under lights that move with the camera.
#include <dshade/activations.h>
#include "shape.h"

StructuredBuffer<float> logits;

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

interface IMaterial : IDifferentiable
{
    float3 under_light(float3 normal, float3 eye, float3 light);
    float3 under_sky(float3 normal, float3 eye);
};

struct Plastic : IMaterial
{
    float3 albedo;
    float roughness, specular;

    float3 under_light(float3 normal, float3 eye, float3 light)
    {
        float3 head_on = float3(specular, specular, specular);
        return albedo * saturate(dot(normal, light)) / PI + microfacets(normal, eye, light, roughness, head_on);
    }

    float3 under_sky(float3 normal, float3 eye) { return albedo * (0.2 + 0.1 * normal.y); }
};

struct Metal : IMaterial
{
    float3 tint;
    float roughness;

    float3 under_light(float3 normal, float3 eye, float3 light)
    {
        return microfacets(normal, eye, light, roughness, tint);
    }

    float3 under_sky(float3 normal, float3 eye)
    {
        return tint * (0.08 + 0.4 * sigmoid(reflect(-eye, normal).y / (roughness * roughness)));
    }
};

float3 three_logits(int first)
{
    return float3(logits[first], logits[first + 1], logits[first + 2]);
}

float3 texel(int x, int y)
{
    return three_logits(ALBEDO + 3 * (clamp(y, 0, TEXTURE_SIDE - 1) * TEXTURE_SIDE + clamp(x, 0, TEXTURE_SIDE - 1)));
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

IMaterial material_at(bool is_metal, float3 normal)
{
    if (is_metal) {
        Metal metal = {sigmoid(three_logits(METAL_TINT)), sigmoid(logits[METAL_ROUGHNESS])};
        return metal;
    }
    Plastic plastic = {albedo_at(normal), sigmoid(logits[PLASTIC_ROUGHNESS]), sigmoid(logits[PLASTIC_SPECULAR])};
    return plastic;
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
    uint2 cell = uint2(pixel % SIDE, pixel / SIDE), view = cell / (SIDE / 2);
    float2 screen = (float2(cell % (SIDE / 2)) + 0.5) / (SIDE / 4) - 1.0;
    float azimuth = 0.5 * PI * float(2 * view.y + view.x);
    float3 eye = normalize(float3(sin(azimuth), view.x == 0 ? 0.35 : -0.2, cos(azimuth)));
    float3 right = normalize(cross(float3(0.0, 1.0, 0.0), eye)), up = cross(eye, right);
    float3 origin = 5.0 * eye + 1.5 * (screen.x * right - screen.y * up);

    const float3 moon = float3(0.95, 0.8, 0.95);
    float to_plastic = distance_to_ball(origin, -eye, float3(0.0, 0.0, 0.0), 1.1);
    float to_metal = distance_to_ball(origin, -eye, moon, 0.45);
    if (min(to_plastic, to_metal) == MISSED) return float3(0.12, 0.12, 0.14);
    bool is_metal = to_metal < to_plastic;
    float3 hit = origin - min(to_plastic, to_metal) * eye;
    float3 normal = normalize(is_metal ? hit - moon : hit);

    IMaterial material = material_at(is_metal, normal);
    float3 light = material.under_sky(normal, eye);
    light += 2.2 * material.under_light(normal, eye, normalize(eye + 0.7 * up - 0.8 * right));
    light += 0.9 * material.under_light(normal, eye, normalize(0.5 * eye - 0.3 * up + right));
    return sqrt(tanh(light));
}

#include "../common/fit.hlsli"
