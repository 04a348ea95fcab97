// To run a trip again costs less than to store this much state, so each trip is replayed from its stretch's start.
// The first loop has a bound and may leave early; the second has no bound.
// also: glsl
// flags: --budget 4096
// contains: in stretches
// contains: binomial
// contains: replayed < ahead
// lacks: saved_
[[vk::binding(2)]] StructuredBuffer<float> data;
float4 f(float4 a, float4 b)
{
    float4 p = a, q = b, r = a.wzyx, s = b.wzyx;
    for (int i = 0; i < 37; i++) {
        p += 0.05 * q * r.yzwx;
        q -= 0.05 * r * s.yzwx;
        r += 0.05 * s * p.yzwx * data[i];
        s -= 0.05 * p * q.yzwx;
        if (i > 30 + int(10.0 * data[0])) break;
    }
    for (int k = 0; k < 130 + int(10.0 * data[1]); k++) {
        p -= 0.01 * q * r;
        q += 0.01 * r * s * data[k];
        r -= 0.01 * s * p;
        s += 0.01 * p * q;
    }
    return p + q * r - s;
}
