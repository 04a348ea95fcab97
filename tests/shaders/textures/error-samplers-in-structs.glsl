// flags: --stage frag --bwd main --sampler '*=bilinear,clamp'
#version 430
struct Light { sampler2D cookie; vec4 colour; };
uniform Light lights[2]; // <- error: an array of structs
in vec2 uv;
out vec4 colour;
void main() { colour = lights[0].colour * texture(lights[1].cookie, uv); }
