#version 450
#extension GL_EXT_shader_atomic_float : require
#extension GL_KHR_shader_subgroup_arithmetic : require
// Goes from front to back again, with the forward pass's result in hand. It divides by 1 - alpha, which is safe only
// because no splat is opaque, and leaves each sum across the wave with another lane.
struct Splat { vec2 centre; float opacity, colour; };
layout(binding = 0) readonly buffer X { Splat x[]; };
layout(binding = 1) buffer DX { Splat d_x[]; };
layout(binding = 2) readonly buffer Y { float y[]; };
layout(binding = 3) buffer DY { float d_y[]; };
shared Splat batch[64];

layout(local_size_x = 8, local_size_y = 8) in;
void main()
{
    uint tile = 8u * gl_WorkGroupID.y + gl_WorkGroupID.x, own = gl_LocalInvocationIndex;
    uint lane = gl_SubgroupInvocationID, lanes = gl_SubgroupSize;
    vec2 pixel = vec2(gl_LocalInvocationID.xy) / 8.0;
    float light = 1.0, behind = y[64u * tile + own], g = d_y[64u * tile + own];
    d_y[64u * tile + own] = 0.0;
    for (uint first = 0u; first < 128u + 64u * (tile % 3u); first += 64u) {
        batch[own] = x[256u * tile + first + own];
        barrier();
        for (uint run = 0u; run < 64u; run += lanes) {
            vec4 held = vec4(0.0);
            for (uint k = run; k < run + lanes; k++) {
                Splat splat = batch[k];
                vec2 to = splat.centre - pixel;
                float falloff = 0.1 * exp(-4.0 * dot(to, to)), alpha = splat.opacity * falloff;
                behind -= light * alpha * splat.colour;
                float d_alpha = g * (light * splat.colour - behind / (1.0 - alpha));
                vec4 sum = subgroupAdd(vec4(-8.0 * d_alpha * alpha * to, d_alpha * falloff, g * light * alpha));
                held = k - run == lane ? sum : held;
                light *= 1.0 - alpha;
            }
            uint at = 256u * tile + first + run + lane;
            atomicAdd(d_x[at].centre.x, held.x);
            atomicAdd(d_x[at].centre.y, held.y);
            atomicAdd(d_x[at].opacity, held.z);
            atomicAdd(d_x[at].colour, held.w);
        }
        barrier();
    }
}
