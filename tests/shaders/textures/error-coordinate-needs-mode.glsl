#version 450
// flags: --bwd f --sampler known=bilinear,clamp
// stderr: --sampler unknown=bilinear,clamp
layout(binding = 0) uniform sampler2D known, unknown;
vec4 f(vec2 uv) { return textureLod(known, uv, 0.0) * textureLod(unknown, uv, 0.0); } // <- error: sampler 'unknown'
