#version 400
// Fine derivatives, of which the backward ones are made, came with version 4.50.
// compiles: frag
// flags: --bwd edge
in float height;
out vec4 colour;
float edge(float h) { return h / (fwidth(h * h) + 0.1); }
void main()
{
    float d_height = 0.0;
    colour = vec4(edge_bwd(height, d_height, 1.0)) * d_height;
}
