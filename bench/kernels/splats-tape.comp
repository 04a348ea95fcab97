#version 450
#extension GL_EXT_shader_atomic_float : require
#extension GL_KHR_shader_subgroup_arithmetic : require
// Never divides, so it holds for opaque splats too: it keeps the light before each batch, and tapes one batch at a time.
struct Splat { vec2 centre; float opacity, colour; };
layout(binding = 0) readonly buffer X { Splat x[]; };
layout(binding = 1) buffer DX { Splat d_x[]; };
layout(binding = 3) buffer DY { float d_y[]; };
shared Splat batch[64];

float falloff(vec2 to) { return 0.1 * exp(-4.0 * dot(to, to)); }

layout(local_size_x = 8, local_size_y = 8) in;
void main()
{
    uint tile = 8u * gl_WorkGroupID.y + gl_WorkGroupID.x, own = gl_LocalInvocationIndex;
    uint lane = gl_SubgroupInvocationID, lanes = gl_SubgroupSize;
    vec2 pixel = vec2(gl_LocalInvocationID.xy) / 8.0;
    uint batches = 2u + tile % 3u;
    float before[4], lights[64], light = 1.0, behind = 0.0, g = d_y[64u * tile + own];
    d_y[64u * tile + own] = 0.0;
    before[0] = light;
    for (uint b = 1u; b < batches; b++) {
        batch[own] = x[256u * tile + 64u * (b - 1u) + own];
        barrier();
        for (uint k = 0u; k < 64u; k++) light *= 1.0 - batch[k].opacity * falloff(batch[k].centre - pixel);
        barrier();
        before[b] = light;
    }
    for (uint b = batches; b-- > 0u;) {
        batch[own] = x[256u * tile + 64u * b + own];
        barrier();
        light = before[b];
        for (uint k = 0u; k < 64u; k++) {
            lights[k] = light;
            light *= 1.0 - batch[k].opacity * falloff(batch[k].centre - pixel);
        }
        for (uint end = 64u; end > 0u; end -= lanes) {
            vec4 held = vec4(0.0);
            for (uint k = end; k-- > end - lanes;) {
                Splat splat = batch[k];
                vec2 to = splat.centre - pixel;
                float weight = falloff(to), alpha = splat.opacity * weight, seen = g * lights[k];
                float d_alpha = seen * (splat.colour - behind);
                behind += alpha * (splat.colour - behind);
                vec4 sum = subgroupAdd(vec4(-8.0 * d_alpha * alpha * to, d_alpha * weight, seen * alpha));
                held = k + lanes - end == lane ? sum : held;
            }
            uint at = 256u * tile + 64u * b + end - lanes + lane;
            atomicAdd(d_x[at].centre.x, held.x);
            atomicAdd(d_x[at].centre.y, held.y);
            atomicAdd(d_x[at].opacity, held.z);
            atomicAdd(d_x[at].colour, held.w);
        }
        barrier();
    }
}
