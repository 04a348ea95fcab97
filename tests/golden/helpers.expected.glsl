// flags: --bwd shade --wrt surface
#version 450
struct Surface { vec3 normal; float gloss; int id; };

void split(float cosine, out float lit, inout float ambient)
{
    lit = max(cosine, 0.0);
    ambient *= 0.5 + 0.5 * cosine;
}

// What x gets of the derivative d of max(x, other): all, none, or half at a tie.
float max_share(float x, float other, float d)
{
    return x == other ? 0.5 * d : max(x, other) == x || isnan(other) ? d : 0.0;
}

// Backward derivative of split (helpers.glsl:5).
void split_bwd(float cosine, inout float d_cosine, float d_lit, float ambient, inout float d_ambient)
{
    // ambient *= 0.5 + 0.5 * cosine;
    d_cosine += 0.5 * d_ambient * ambient;
    d_ambient *= 0.5 + 0.5 * cosine;

    // lit = max(cosine, 0.0);
    d_cosine += max_share(cosine, 0.0, d_lit);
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

vec3 normalize_bwd(vec3 x, vec3 d_result)
{
    vec3 result = normalize(x);
    return (d_result - dot(d_result, result) * result) * inversesqrt(dot(x, x));
}

// Backward derivative of shade (helpers.glsl:11).
float shade_bwd(Surface surface, inout Surface_Differential d_surface, vec3 light, float d_result)
{
    float ambient = 0.1, lit;
    split(dot(normalize(surface.normal), light), lit, ambient);
    float result = surface.gloss * lit + ambient;

    // Backward sweep.
    // return surface.gloss * lit + ambient;
    float d_lit = d_result * surface.gloss;
    d_surface.gloss += d_result * lit;
    float d_ambient = d_result;

    // split(dot(normalize(surface.normal), light), lit, ambient);
    float d_split_cosine = 0.0;
    float unused_d_ambient = d_ambient;
    split_bwd(dot(normalize(surface.normal), light), d_split_cosine, d_lit, 0.1, unused_d_ambient);
    d_surface.normal += normalize_bwd(surface.normal, d_split_cosine * light);
    return result;
}
