#version 400
// flags: --stage frag --bwd main
uniform mat2 turn; // <- error: arrays of arrays
in vec2 uv;
out vec2 colour;
void main() { colour = turn * uv; }
