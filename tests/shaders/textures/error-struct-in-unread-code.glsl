// flags: --stage frag --bwd main --wrt material.diffuse --sampler '*=bilinear,clamp'
#version 430
struct Material { sampler2D diffuse; };
uniform Material material;
in vec2 uv;
out vec4 colour;
vec4 hidden(vec2 at) { return unknown_to_dshade(material.diffuse, at); }
void main() { colour = hidden(vec2(0.5)) * texture(material.diffuse, uv); } // <- error: 'material.diffuse'
