#version 450
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#extension GL_EXT_shader_16bit_storage : require
// 256 threads add to seven halves in four words. The eighth half is not theirs, and one lost sum would show.
// groups: 4
// input: halves half-twin count=8
// flags: --no-waves
layout(binding = 0) readonly buffer X { f16vec2 x[]; };
[DerivativeOf(x)] layout(binding = 1) buffer DX { f16vec2 d_x[]; };
layout(binding = 2) buffer Y { float y[]; };
[DerivativeOf(y)] layout(binding = 3) buffer DY { float d_y[]; };
layout(local_size_x = 64) in;
void main()
{
    uint i = gl_GlobalInvocationID.x;
    y[i] = 0.5 * float(x[i % 7u / 2u][i % 7u % 2u]);
}
