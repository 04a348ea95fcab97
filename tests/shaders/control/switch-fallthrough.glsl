// Cases fall through, and the default stands in the middle.
#version 450
vec4 f(vec4 a, vec4 b)
{
    vec4 v = a;
    switch (int(b.w * 7.0)) {
    case 0:
    case 1:
        v.x *= b.x;
    case 2:
        v.y += v.x * b.y;
        if (a.w > 0.5)
            break;
    default:
        v.z = sin(v.z * v.y);
    case 5:
        v.w *= v.z + b.z;
        break;
    case 4:
        v = v.wzyx * b;
    }
    return v * v.yzwx;
}
