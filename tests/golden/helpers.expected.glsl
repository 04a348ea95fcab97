// flags: --bwd shade --wrt surface
#version 450
struct Surface { vec3 normal; float gloss; int id; };

void split(float cosine, out float lit, inout float ambient)
{
    lit = max(cosine, 0.0);
    ambient *= 0.5 + 0.5 * cosine;
}

// Backward derivative of split (helpers.glsl:5).
void split_bwd(float cosine, inout float d_cosine, float d_lit, float ambient, inout float d_ambient)
{
    d_cosine += d_ambient * ambient * 0.5;
    d_ambient *= 0.5 + 0.5 * cosine;
    d_cosine += cosine == 0.0 ? 0.5 * d_lit : cosine > 0.0 ? d_lit : 0.0;
}

float shade(Surface surface, vec3 light)
{
    float lit, ambient = 0.1;
    split(dot(normalize(surface.normal), light), lit, ambient);
    return surface.gloss * lit + ambient;
}

struct Surface_Differential
{
    vec3 normal;
    float gloss;
};

// Backward derivative of shade (helpers.glsl:11).
float shade_bwd(Surface surface, inout Surface_Differential d_surface, vec3 light, float d_result)
{
    vec3 normalize_normal = normalize(surface.normal);
    float cosine = dot(normalize_normal, light);
    float ambient = 0.1;
    float lit;
    split(cosine, lit, ambient);

    // Backward sweep.
    float d_lit = d_result * surface.gloss;
    d_surface.gloss += d_result * lit;
    float d_cosine = 0.0;
    split_bwd(cosine, d_cosine, d_lit, 0.1, d_result);
    vec3 product = d_cosine * light * inversesqrt(dot(surface.normal, surface.normal));
    d_surface.normal += product - dot(product, normalize_normal) * normalize_normal;
    return surface.gloss * lit + ambient;
}
