#version 450
// flags: --stage frag --bwd main
layout(input_attachment_index = 0, binding = 0) uniform subpassInputMS scene; // <- error: multisampled subpass input
layout(location = 0) out vec4 colour;
void main() { colour = subpassLoad(scene, 0) + subpassLoad(scene, 1); }
