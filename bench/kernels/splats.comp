#version 450
// Each tile of pixels blends its own list of splats from front to back, staged through group memory in batches.
// groups: 8 8
struct Splat { vec2 centre; float opacity, colour; };
layout(binding = 0) readonly buffer X { Splat x[]; };
[DerivativeOf(x)] layout(binding = 1) buffer DX { Splat d_x[]; };
layout(binding = 2) writeonly buffer Y { float y[]; };
[DerivativeOf(y)] layout(binding = 3) buffer DY { float d_y[]; };
shared Splat batch[64];

layout(local_size_x = 8, local_size_y = 8) in;
void main()
{
    uint tile = 8u * gl_WorkGroupID.y + gl_WorkGroupID.x, own = gl_LocalInvocationIndex;
    vec2 pixel = vec2(gl_LocalInvocationID.xy) / 8.0;
    float light = 1.0, colour = 0.0;
    for (uint first = 0u; first < 128u + 64u * (tile % 3u); first += 64u) {
        batch[own] = x[256u * tile + first + own];
        barrier();
        for (uint k = 0u; k < 64u; k++) {
            vec2 to = batch[k].centre - pixel;
            float alpha = 0.1 * batch[k].opacity * exp(-4.0 * dot(to, to));
            colour += light * alpha * batch[k].colour;
            light *= 1.0 - alpha;
        }
        barrier();
    }
    y[64u * tile + own] = colour;
}
