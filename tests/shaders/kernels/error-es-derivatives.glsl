#version 300 es
// flags: --bwd f
precision highp float;
float f(float height) { return fwidth(height); } // <- error: no dFdxFine
