#version 150
// flags: --bwd shade --wrt picture
[SamplerMode(nearest, clamp)] uniform sampler2D picture; // <- error: #version 150
vec4 shade(vec2 uv) { return textureLod(picture, uv, 0.0); }
