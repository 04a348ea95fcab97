#version 450
// A separate sampler. With no derivative group, texture() in a compute shader takes level 0.
// groups: 1
// input: texture width=4 height=3 depth=4 levels=2 bilinear mirror
// lacks: derivative_group
layout(binding = 0) uniform texture3D x;
[SamplerMode(bilinear, mirror)] layout(binding = 0) uniform sampler mirrored;
[DerivativeOf(x)] layout(binding = 1) buffer DX { vec4 d_x[]; };
layout(binding = 2) buffer Y { vec4 y[]; };
[DerivativeOf(y)] layout(binding = 3) buffer DY { vec4 d_y[]; };
layout(local_size_x = 64) in;
void main()
{
    int i = int(gl_GlobalInvocationID.x);
    vec4 guide = texelFetch(sampler3D(x, mirrored), ivec3(i % 4, i % 3, i / 16), 0);
    y[i] = texture(sampler3D(x, mirrored), 0.3 * guide.xyz + vec3(i % 5, i % 7, i % 6) * 0.47 - 1.0);
}
