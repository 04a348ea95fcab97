#version 450
// dshade declares the copy where it declares the twins, after all of them.
// groups: 1
// flags: --wrt x,y
// twins: 3 4
// saved: 5
// stderr: at binding 4
// contains: float old_y[];
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 2) buffer Y { float y[]; };
void main() { y[gl_LocalInvocationID.x] *= y[gl_LocalInvocationID.x] * x[gl_LocalInvocationID.x]; }
