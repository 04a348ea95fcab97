#version 450
// Each tile of pixels blends a list of about 320 splats straight from a buffer. A pixel skips those that miss it, and
// stops once it is opaque. The lists' lengths are data, so the loop has no proven bound.
// groups: 8 8
struct Splat { vec2 centre, sharpness; float opacity, red, green, blue; };
layout(binding = 0) readonly buffer X { Splat x[]; };
[DerivativeOf(x)] layout(binding = 1) buffer DX { Splat d_x[]; };
layout(binding = 2) writeonly buffer Y { vec4 y[]; };
[DerivativeOf(y)] layout(binding = 3) buffer DY { vec4 d_y[]; };

layout(local_size_x = 8, local_size_y = 8) in;
void main()
{
    uint tile = 8u * gl_WorkGroupID.y + gl_WorkGroupID.x, first = 512u * tile;
    vec2 pixel = vec2(gl_LocalInvocationID.xy) / 8.0;
    uint end = first + 240u + uint(160.0 * x[first].opacity);
    float light = 1.0;
    vec3 colour = vec3(0.0);
    for (uint k = first; k < end && light > 1e-4; k++) {
        vec2 to = x[k].centre - pixel;
        float alpha = 0.5 * x[k].opacity * exp(-40.0 * dot(x[k].sharpness, to * to));
        if (alpha < 0.004) continue;
        colour += light * alpha * vec3(x[k].red, x[k].green, x[k].blue);
        light *= 1.0 - alpha;
    }
    y[64u * tile + gl_LocalInvocationIndex] = vec4(colour, 1.0 - light);
}
