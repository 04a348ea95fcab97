// A matrix made from another keeps the shared corner and is padded with the identity.
#version 450
vec4 f(vec4 a, vec4 b)
{
    mat2 small = mat2(a) + mat2(1.5);
    mat3 large = mat3(small);
    large[2].xy = b.xy;
    large[0][2] = 0.5 * b.z;
    large /= 1.0 + b.w;
    vec3 v = a.wzy;
    v *= inverse(large);
    return vec4(v, determinant(large)) + vec4(mat2(large * large)[1], -small[0]);
}
