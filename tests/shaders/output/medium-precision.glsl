#version 300 es
// The source squares a mediump uniform and scales a lowp texel in highp, by way of variables that a derivative folds.
// flags: --bwd f
// compiles: frag
// contains: highp float level_2 = level;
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
