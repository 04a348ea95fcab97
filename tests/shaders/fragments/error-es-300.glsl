#version 300 es
// flags: --stage frag --fwd main
in highp vec2 uv;
out highp vec4 colour;
void main() { colour = uv.xyxy; } // <- error: storage images
