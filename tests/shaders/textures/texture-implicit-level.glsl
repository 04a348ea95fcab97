#version 450
#extension GL_NV_compute_shader_derivatives : require
// The level comes from the neighbours, or from given steps. Drivers may round it, but not where it is whole.
// groups: 1
// input: texture width=8 height=4 levels=3 bilinear repeat
// needs: compute-derivatives
[SamplerMode(bilinear, repeat)] layout(binding = 0) uniform sampler2D x;
[DerivativeOf(x)] layout(binding = 1) buffer DX { vec4 d_x[]; };
layout(binding = 2) buffer Y { vec4 y[]; };
[DerivativeOf(y)] layout(binding = 3) buffer DY { vec4 d_y[]; };
layout(local_size_x = 8, local_size_y = 8) in;
layout(derivative_group_quadsNV) in;
void main()
{
    vec2 uv = vec2(gl_LocalInvocationID.xy) * vec2(0.25, 0.11) + 0.2 * texelFetch(x, ivec2(1, 2), 0).xy;
    y[gl_LocalInvocationIndex] = texture(x, uv) * texture(x, uv, 1.0) + textureGrad(x, uv, vec2(0.1, 0.0), vec2(0.0, 0.5));
}
