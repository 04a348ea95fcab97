// GLSL fills and indexes by columns; `*` takes matrices that are not square, and vectors on either side.
#version 450
vec4 f(vec4 a, vec4 b)
{
    mat3x2 m = mat3x2(a.xy, b.zw, a.z, b.x);
    mat4x3 n = outerProduct(b.xyz, a) + mat4x3(b.w);
    m[int(3.0 * b.y)] *= n[3].zx;
    n[1][2] -= m[2][0] * a.w;
    mat4x2 product = m * n;
    vec3 back = (product * b) * m;
    return a.wz * product + 0.1 * (transpose(n) * back);
}
