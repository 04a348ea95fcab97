#version 450
// Every member of the twin's block is paired, not only the last of its declaration.
// compiles: comp
// flags: --fwd main
// contains: d_gain_value
layout(binding = 0) uniform Knobs { float gain, bias; };
[DerivativeOf(gain)] layout(binding = 1) buffer DKnobs { float d_gain, d_bias; };
layout(binding = 2) buffer Y { float y[]; };
[DerivativeOf(y)] layout(binding = 3) buffer DY { float d_y[]; };
void main() { y[gl_GlobalInvocationID.x] = gain * bias; }
