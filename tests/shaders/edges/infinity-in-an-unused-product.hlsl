// Nothing reads the helper's result, or the loop's last product. Both come from a matrix that is not finite.
// flags: --check f --at a=0,2,1,0
// at: 0 2 1 0 0 0 0 0 => 0 1 3 0 0 0 0 0
float corner(float2 x, float y) { return mul(float2x2(x, 0.5, y), float2x2(x, x))[1].y; }

float4 f(float4 a, float4 b)
{
    float2 t = a.yy;
    t.y += a.x > 0.0 ? corner(a.yz, 1.0 / a.x) : 0.0;
    float2 v = a.zz, before = v;
    for (int i = 0; i < 2; i++) {
        before = v;
        v = mul(float2x2(1.0, 1.0, 1.0, 1.0 / (1.0 - float(i))), v);
    }
    return float4(t.x, before.x, a.z, 0.0);
}
