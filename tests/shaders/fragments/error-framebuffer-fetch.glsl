#version 450
#extension GL_EXT_shader_framebuffer_fetch : require
// flags: --stage frag --bwd main
layout(location = 0) inout vec4 colour; // <- error: framebuffer
void main() { colour *= colour; }
