// also: glsl
#ifdef REFERENCE
float4 f(float4 a, float4 b)
{
    float3 x = a.xyz, y = b.xyz;
    float3 z = (x + y) * exp(-x) / (log(y) - atan(x) - 2.0) + min(x, y) * a.w;
    z = tanh(z * max(x, y) + clamp(x, 0.3, 0.6)) * (1.0 + step(x, y)) + b.w;
    return float4(sin(z), 1.0);
}
#else
#include <dshade/coopvec.h>
COOPVEC(Three, float, 3)
COOPVEC_MAP(Three, float, sines, sin)

Three of(float4 v)
{
    float lanes[3] = {v.x, v.y, v.z};
    return coopVecFromArray(Three, lanes);
}

float4 f(float4 a, float4 b)
{
    Three x = of(a), y = of(b);
    Three below = coopVecSub(coopVecSub(coopVecLog(y), coopVecAtan(x)), coopVecFill(Three, 2.0));
    Three z = coopVecDiv(coopVecMul(coopVecAdd(x, y), coopVecExp(coopVecNeg(x))), below);
    z = coopVecAdd(z, coopVecScale(coopVecMin(x, y), a.w));
    z = coopVecTanh(coopVecFma(z, coopVecMax(x, y), coopVecClamp(x, coopVecFill(Three, 0.3), coopVecFill(Three, 0.6))));
    z = sines(coopVecFma(z, coopVecAdd(coopVecFill(Three, 1.0), coopVecStep(x, y)), coopVecFill(Three, b.w)));
    return float4(z.data[0], z.data[1], z.data[2], 1.0);
}
#endif
