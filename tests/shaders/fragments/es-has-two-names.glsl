#version 310 es
// GLSL ES lets no one name both load and store four channels.
// flags: --stage frag --bwd main --wrt uv,gain --overdraw
// compiles: frag
// contains: readonly highp image2D d_colour;
// contains: writeonly highp image2D d_colour_stored;
// stderr: the twin of 'colour'
precision mediump float;
layout(binding = 0) uniform Look { float gain; };
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 colour;
layout(location = 1) out float height;
void main() { colour = vec4(uv * gain, 0.0, 1.0); height = uv.x * uv.y; }
