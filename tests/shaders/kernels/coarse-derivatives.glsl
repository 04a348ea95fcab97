#version 450
#extension GL_NV_compute_shader_derivatives : require
// groups: 1
// needs: compute-derivatives
layout(binding = 0) readonly buffer X { float x[]; };
[DerivativeOf(x)] layout(binding = 1) buffer DX { float d_x[]; };
layout(binding = 2) buffer Y { vec4 y[]; };
[DerivativeOf(y)] layout(binding = 3) buffer DY { vec4 d_y[]; };
layout(local_size_x = 8, local_size_y = 8) in;
layout(derivative_group_quadsNV) in;
void main()
{
    uint i = gl_LocalInvocationIndex;
    vec2 v = vec2(x[i], x[i + 64u]) + vec2(gl_LocalInvocationID.xy).yx + vec2(gl_LocalInvocationID.xy);
    y[i] = vec4(dFdxCoarse(v.x) * dFdyCoarse(v.y), dFdx(v * v).x * 0.1 + dFdy(v.y), fwidthCoarse(v.x) + fwidth(v).y,
                fwidthFine(v.y) * dFdyFine(v.x));
}
