#version 450 core
#extension GL_EXT_shader_atomic_float : require
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer X { float x[]; };
[DerivativeOf(x)] layout(binding = 1) buffer DX { float d_x[]; };
[WriteOnce] layout(binding = 2) buffer Y { vec2 v[]; } y;
[SamplerMode(bilinear, repeat)] layout(binding = 3) uniform sampler2D image;
shared float tile[64];
float f(uint i) { tile[i] = x[i]; barrier(); return tile[63u - i] * textureLod(image, y.v[i], 0.0).r; }
void main() { y.v[gl_GlobalInvocationID.x].x = f(gl_LocalInvocationIndex); }
