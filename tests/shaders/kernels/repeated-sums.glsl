#version 450
// The kernel never asks for its row, but each row adds once more, so all of them must run.
// groups: 2 3
// lacks: gl_WorkGroupID
#extension GL_EXT_shader_atomic_float : require
layout(binding = 0) readonly buffer X { float x[]; };
[DerivativeOf(x)] layout(binding = 1) buffer DX { float d_x[]; };
layout(binding = 2) buffer Y { float y[]; };
[DerivativeOf(y)] layout(binding = 3) buffer DY { float d_y[]; };
layout(local_size_x = 16) in;
void main() { uint i = gl_GlobalInvocationID.x; atomicAdd(y[i], x[i] * x[i]); }
