#version 120
// Neither word is a qualifier here, and this version would refuse one in the derivative.
// flags: --bwd f
// compiles: frag
#ifdef GL_ES
precision mediump float;
#endif
uniform bool precise;

float f(float x) { return precise ? sin(x) * x : x * x; }

void main() { gl_FragColor = vec4(f(gl_FragCoord.x)); }
