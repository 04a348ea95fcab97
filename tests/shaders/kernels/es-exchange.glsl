#version 310 es
// A fragment shader's integers have medium precision, unless each one says otherwise.
// flags: --atomics exchange --bwd shade
// compiles: frag
// contains: highp uint d_x[];
// contains: highp uint expected
// contains: highp uint index, highp float gradient
// contains: gl_HelperInvocation
// contains: d_x.length()
precision mediump float;
layout(std430, binding = 0) readonly buffer X { float x[]; };
[DerivativeOf(x)] layout(std430, binding = 1) buffer DX { mediump float d_x[]; };
layout(location = 0) out vec4 colour;
float shade(float v) { return v * x[int(gl_FragCoord.x)]; }
void main() { float d_v = 0.0; colour = vec4(shade_bwd(0.5, d_v, 1.0)); }
