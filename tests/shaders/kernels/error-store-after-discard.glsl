#version 450
// flags: --bwd paint
layout(binding = 0) readonly buffer X { float x[]; };
[DerivativeOf(x)] layout(binding = 1) buffer DX { float d_x[]; };
layout(binding = 2) buffer Y { float y[]; };
[DerivativeOf(y)] layout(binding = 3) buffer DY { float d_y[]; };
void cut(float alpha) { if (alpha < 0.5) discard; } // <- error: may follow this discard
void paint(uint i) { cut(x[i]); y[i] = x[i] * x[i]; }
