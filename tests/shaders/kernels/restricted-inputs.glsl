#version 450
// a and b may be one buffer, with one twin. c has promised to be no other.
// flags: --bwd main
// compiles: comp
// contains: atomicAdd(d_a[
// contains: atomicAdd(d_b[
// contains: d_c[i] +=
layout(binding = 0) readonly buffer A { float a[]; };
layout(binding = 1) readonly buffer B { float b[]; };
layout(binding = 2) readonly restrict buffer C { float c[]; };
layout(binding = 3) buffer Y { float y[]; };
// stderr: the twin of 'y' is 'd_y'
void main() { uint i = gl_GlobalInvocationID.x; y[i] = a[i] * b[i] * c[i]; }
