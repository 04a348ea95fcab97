#version 450
// The power of two that frexp and ldexp scale by does not fit the type, and their values do.
// at: -3e38 0.75 0.75 0 1 1 1 0 => 0 0 0 0 -0.88162076 2.5521178e38 0.75 0
vec4 f(vec4 a, vec4 b)
{
    int exponent, top = 128 + int(a.w);
    float fraction = frexp(a.x, exponent);
    double huge = ldexp(double(detach(a.z)), 4 * top);
    return vec4(b.x * detach(fraction), b.y * ldexp(detach(a.y), top), b.z * float(ldexp(huge, -4 * top)), a.w * a.w);
}
