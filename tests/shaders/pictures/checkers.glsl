#version 450
// Edges in units of the picture, through an `out` parameter, with a side that is no constant.
// picture: 0.13 0.41 0.35 0.9
[Edges(uv, 1.0 / size)]
void shade(out vec2 colour, vec2 uv, vec2 size, vec4 a)
{
    vec2 turned = mat2(cos(a.z), sin(a.z), -sin(a.z), cos(a.z)) * (uv - 0.5) + a.x;
    vec2 cell = mod(turned, 2.0 * a.y);
    colour = vec2(cell.x < a.y ^^ cell.y < a.y ? a.w : 0.1, cell.x);
}

vec4 f(vec4 a, vec4 b)
{
    vec2 colour, size = vec2(64.0, 48.0);
    shade(colour, b.xy / size, size, a);
    return vec4(colour, 0.0, 0.0);
}
