#version 300 es
// ES cannot ask how many levels a texture has.
// compiles: frag
// flags: --bwd f
precision highp float;
[SamplerMode(trilinear, repeat)] uniform sampler2D mipmapped;
[SamplerMode(bilinear, clamp)] uniform sampler2D plain;
vec4 f(vec2 uv) { return textureGrad(mipmapped, uv, detach(dFdx(uv)), detach(dFdy(uv))) * texture(plain, uv); }
out vec4 colour;
void main() { vec2 d = vec2(0.0); colour = f_bwd(gl_FragCoord.xy, d, vec4(1.0)) * d.x; }
