// Both sides of an assignment name the same components, and a read repeats one.
// also: glsl
float4 f(float4 a, float4 b)
{
    a.xy = a.yx * b.xx;
    a.zwx += a.xxz * a.wyy;
    b.wzyx = b * a.zzzz;
    b.ga /= 1.0 + b.ar;
    a.wzy.yx *= b.zyx.xz;
    return a + b.xxyw;
}
