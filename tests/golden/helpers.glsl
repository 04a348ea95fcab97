// flags: --bwd shade --wrt surface
#version 450
struct Surface { vec3 normal; float gloss; int id; };

void split(float cosine, out float lit, inout float ambient)
{
    lit = max(cosine, 0.0);
    ambient *= 0.5 + 0.5 * cosine;
}

float shade(Surface surface, vec3 light)
{
    float lit, ambient = 0.1;
    split(dot(normalize(surface.normal), light), lit, ambient);
    return surface.gloss * lit + ambient;
}
