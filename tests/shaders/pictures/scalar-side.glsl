#version 450
// One float is the side along both axes, though GLSL would not widen it by itself.
// picture: 0.45 0.55 0.3 0.9
[Edges(uv, 1.0 / 64.0)]
float shade(vec2 uv, vec4 a)
{
    return distance(uv, a.xy) < a.z ? a.w : 0.1;
}

vec4 f(vec4 a, vec4 b)
{
    return vec4(shade(b.xy / 64.0, a), 0.0, 0.0, 0.0);
}
