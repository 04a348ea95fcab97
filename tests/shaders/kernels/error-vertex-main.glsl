#version 450
// flags: --bwd main --wrt scale
layout(binding = 0) uniform Scene { float scale; };
void main() { gl_Position = vec4(scale); } // <- error: only in a compute or a fragment shader
