#version 450
// frexp and ldexp scale by a power of two that is constant.
vec4 f(vec4 a, vec4 b)
{
    ivec2 exponent;
    vec2 whole, mantissa = frexp(a.xy * 9.0, exponent);
    return vec4(mantissa * b.xy, ldexp(a.zw, exponent) + modf(b.zw * 3.0, whole) * whole);
}
