#version 450
// imageStore converts what it is given.
// flags: --bwd main
// compiles: comp
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(binding = 0) readonly buffer X { float x[]; };
[DerivativeOf(x)] layout(binding = 1) buffer DX { float d_x[]; };
layout(binding = 2, rgba32f) uniform image2D y;
[DerivativeOf(y)] layout(binding = 3) buffer DY { vec4 d_y[]; };
layout(local_size_x = 4, local_size_y = 3) in;
void main()
{
    ivec2 p = ivec2(gl_GlobalInvocationID.xy);
    imageStore(y, p, f16vec4(x[8 * p.y + p.x]));
}
