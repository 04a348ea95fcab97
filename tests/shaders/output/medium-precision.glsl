#version 300 es
// The source scales a mediump uniform in highp, by way of a constant that a derivative must not fold.
// flags: --bwd f
// compiles: frag
// contains: d_x += 2.0 * d_result * (gain * level * x);
// contains: highp float f_bwd(highp float x, inout highp float d_x
// lacks: 1000.0 * level *
precision mediump float;
uniform float level;
out vec4 color;

highp float f(highp float x)
{
    const highp float gain = 1000.0;
    return gain * level * x * x;
}

void main() { color = vec4(f(level)); }
