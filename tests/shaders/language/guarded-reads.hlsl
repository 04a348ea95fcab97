// A read behind `&&` or `?:` stays behind it, as its index may be far out of range.
// also: glsl
// at: 2 3 0 0 1 900000 0 0 => 0 7 0 0 0 0 1 1
float4 f(float4 a, float4 b)
{
    float cells[2] = {a.x, a.y};
    int near = int(b.x), far = int(b.y);
    float first = near < 2 ? cells[near] * cells[near] : 0.0;
    float second = far < 2 && cells[far % 2] > 0.0 ? a.x : a.y;
    return float4(first, second, b.zw);
}
