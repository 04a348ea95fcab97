#version 450
// flags: --bwd shade --fwd shade --wrt light
// compiles: frag
// contains: inout Light_Differential d_light
layout(binding = 0) uniform Light { vec4 tint; int steps; float gain[2]; } light;
layout(location = 0) out vec4 colour;

vec4 lit(vec4 base) { return sin(base * light.tint) * light.gain[light.steps & 1]; }

vec4 shade(vec4 base)
{
    for (int i = 0; i < light.steps; i++)
        base = lit(base) + lit(base.yzwx);
    return base;
}

void main() { colour = shade(gl_FragCoord); }
