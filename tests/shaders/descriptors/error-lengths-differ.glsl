// flags: --bwd main
#version 460
layout(local_size_x = 1) in;
layout(binding = 0) buffer X { float v[]; } x[2];
[DerivativeOf(x)] layout(binding = 1) buffer DX { float v[]; } d_x; // <- error: same lengths
void main() { x[0].v[0] = x[1].v[0]; }
