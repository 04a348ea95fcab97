#version 450
// flags: --bwd main
layout(binding = 0) readonly buffer X { float x[]; };
[DerivativeOf(x)] layout(binding = 1) buffer DX { float d_x[]; };
layout(binding = 2) buffer Y { float y[]; };
[DerivativeOf(y)] layout(binding = 3) buffer DY { float d_y[]; };
layout(binding = 0) readonly buffer X2 { vec2 pairs[]; }; // <- error: a twin of its own
[DerivativeOf(pairs)] layout(binding = 4) buffer DX2 { vec2 d_pairs[]; };
void main() { uint i = gl_GlobalInvocationID.x; y[i] = pairs[i].x * x[i]; }
