// groups: 1
// input: texture width=4 height=4 bilinear clamp
// flags: --wrt x --sampler x=bilinear,clamp
// twins: 8 9
// stderr: the twin of 'x' is 'd_x'
// constants: 0
// lacks: nonuniformEXT
#version 460
layout(local_size_x = 16) in;
layout(binding = 0) uniform sampler2D x[1];
layout(binding = 2) buffer Y { vec4 y[]; };
layout(binding = 7) uniform Choice { uint which; };

void main()
{
    uint i = gl_GlobalInvocationID.x;
    y[i] = textureLod(x[which], vec2(0.05, 0.043) * i + 0.1, 0) * textureGather(x[0], vec2(0.3, 0.7), 1);
}
