#version 410
// flags: --fwd shade --wrt picture
// compiles: frag
// route: none
// contains: GL_ARB_shader_storage_buffer_object
// stderr: the twin of
[SamplerMode(nearest, clamp)] uniform sampler2D picture;
out vec4 colour;
vec4 shade(vec2 uv) { return textureLod(picture, uv, 0.0); }
void main() { colour = shade(gl_FragCoord.xy); }
