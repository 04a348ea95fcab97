#version 450
#extension GL_NV_compute_shader_derivatives : require
// groups: 1
// needs: compute-derivatives
layout(binding = 0) readonly buffer X { float x[]; };
[DerivativeOf(x)] layout(binding = 1) buffer DX { float d_x[]; };
layout(binding = 2) buffer Y { float y[]; };
[DerivativeOf(y)] layout(binding = 3) buffer DY { float d_y[]; };
layout(local_size_x = 64) in;
layout(derivative_group_linearNV) in;
void main()
{
    uint i = gl_LocalInvocationIndex;
    y[i] = dFdxFine(x[i] * x[i]) * dFdyCoarse(x[i + 64u]) + dFdyFine(sin(x[i]));
}
