#version 300 es
// flags: --fwd shade --bwd shade --edges shade:pixel --wrt radius
// compiles: frag
// route: none
// contains: textureLod(
precision mediump float;
uniform sampler2D paper;
out vec4 colour;

vec4 shade(vec2 pixel, float radius) { return step(length(pixel - 9.0), radius) * texture(paper, pixel / 64.0); }

void main() { colour = shade(gl_FragCoord.xy, 5.0); }
