#version 450
// Mesa fails on a product of two transposes that are not square, which the backward sweep has here.
vec4 f(vec4 a, vec4 b)
{
    mat2x3 m = transpose(mat2(b.wy, a.zx) * mat3x2(a.xy, b.zx, a.ww));
    return vec4(sin(m * b.xy), 0.0) + transpose(m * mat2(a))[0].xyxy;
}
