#version 300 es
// A backward loop and a struct's Differential need nothing newer than ES 3.00.
// flags: --fwd glow --bwd glow
// compiles: frag
// contains: glow_bwd(
precision highp float;
struct Lamp { vec2 position; int rings; };
uniform Lamp lamp;
in vec2 uv;
out vec4 color;

float glow(Lamp light, vec2 p)
{
    float level = 1.0;
    for (int i = 0; i < light.rings; i++) {
        p = sin(p.yx * level) - light.position;
        level *= max(length(p), 0.5);
    }
    return level;
}

void main() { color = vec4(glow(lamp, uv)); }
