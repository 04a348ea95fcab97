#version 450
// The kernel reads only the view that has no twin, and writes through two others.
// flags: --bwd main
layout(binding = 0) readonly buffer X { float x[]; };
[DerivativeOf(x)] layout(binding = 1) buffer DX { float d_x[]; };
layout(binding = 2) buffer Y { float y[]; };
[DerivativeOf(y)] layout(binding = 3) buffer DY { float d_y[]; };
layout(binding = 0) readonly buffer X2 { vec2 pairs[]; }; // <- error: 'pairs' has the binding of 'x'
layout(binding = 4) buffer A { float a[]; };
layout(binding = 4) buffer B { float b[]; }; // <- error: 'b' has the binding of 'a'
void main() { uint i = gl_GlobalInvocationID.x; a[i] = pairs[i].x; y[i] = b[i]; }
