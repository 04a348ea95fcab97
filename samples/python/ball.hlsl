// A microfacet surface under one lamp and a dim sky.
struct Material { float3 albedo; float roughness; float metalness; };

float3 shade(float3 normal, Material material, float3 lamp)
{
    float3 light = normalize(lamp), halfway = normalize(light + float3(0.0, 0.0, 1.0));
    float facing = saturate(dot(normal, light)), aligned = saturate(dot(normal, halfway));
    float alpha = material.roughness * material.roughness;
    float spread = alpha / (aligned * aligned * (alpha * alpha - 1.0) + 1.0);
    float3 gloss = lerp(0.04, material.albedo, material.metalness) * spread * spread / 4.0;
    float3 matte = material.albedo * (1.0 - material.metalness);
    float3 colour = (matte + gloss) * facing * length(lamp) + 0.1 * material.albedo;
    return sqrt(colour / (1.0 + colour));
}
