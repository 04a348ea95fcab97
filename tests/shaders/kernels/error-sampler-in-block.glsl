#version 450
layout(binding = 0) readonly buffer X { sampler2D image; float x[]; };
[DerivativeOf(x)] layout(binding = 1) buffer DX { float d_image; int d_x[]; }; // <- error: cannot hold
layout(local_size_x = 64) in;
void main() {}
