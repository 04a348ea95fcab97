#version 450
// Only a global's initializer and a helper's result show that the rows differ.
// groups: 1 2 2
layout(binding = 0) readonly buffer X { float x[]; };
[DerivativeOf(x)] layout(binding = 1) buffer DX { float d_x[]; };
layout(binding = 2) buffer Y { float y[]; };
[DerivativeOf(y)] layout(binding = 3) buffer DY { float d_y[]; };
layout(local_size_x = 16) in;
uint row = gl_WorkGroupID.y;
uvec3 place() { return gl_GlobalInvocationID; }
void main() { uint i = gl_GlobalInvocationID.x; y[(2u * place().z + row) * 16u + i] = x[i] * x[i]; }
