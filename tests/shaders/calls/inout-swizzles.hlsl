// Swizzles as inout arguments are copied in and out in their own order.
// also: glsl
void shear(inout float2 p, inout float amount)
{
    p.x += p.y * amount;
    amount *= p.x;
    p.y = sin(p.y);
}

float4 f(float4 a, float4 b)
{
    shear(a.wy, b.x);
    shear(b.zx, a.w);
    for (int i = 0; i < 3; i++)
        shear(a.zx, b.y);
    return a * b;
}
