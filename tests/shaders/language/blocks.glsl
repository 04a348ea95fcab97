#version 450
// Blocks with and without an instance, an unsized array, and a length that the host may change.
// flags: --fwd shade --bwd shade
// compiles: frag
layout(constant_id = 0) const int TAPS = 4;
layout(binding = 0) uniform Kernel { vec4 taps[TAPS]; mat3 turn; } kernel;
layout(binding = 1) readonly buffer Lights { float range; vec4 lights[]; };
layout(binding = 2) uniform texture2D ramp;
layout(binding = 3) uniform sampler nearest;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

vec3 shade(vec3 p)
{
    vec3 sum = texture(sampler2D(ramp, nearest), uv).rgb * p * gl_FragCoord.z;
    for (int i = 0; i < TAPS; i++)
        sum += kernel.turn * (kernel.taps[i].xyz * p);
    for (int i = 0; i < lights.length(); i++)
        sum *= distance(lights[i].xyz, p) / range;
    return sum;
}

void main() { color = vec4(shade(vec3(uv, 1.0)), 1.0); }
