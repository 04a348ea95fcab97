#version 450
// The level carries a gradient too, and the twin is plain floats.
// groups: 1
// input: texture width=8 height=4 levels=3 trilinear border
[SamplerMode(trilinear, border)] layout(binding = 0) uniform sampler2D x;
[DerivativeOf(x)] layout(binding = 1) buffer DX { float d_x[]; };
layout(binding = 2) buffer Y { vec4 y[]; };
[DerivativeOf(y)] layout(binding = 3) buffer DY { vec4 d_y[]; };
layout(local_size_x = 64) in;
void main()
{
    int i = int(gl_GlobalInvocationID.x);
    vec4 guide = texelFetch(x, ivec2(i % 8, i / 8 % 4), 0);
    y[i] = textureLod(x, 0.3 * guide.xy + vec2(i % 7, i % 9) * 0.13 - 0.15, guide.z + 0.04 * float(i) - 0.6);
}
