// no_diff on a call, a parenthesis, a local, a result and an `out` parameter.
// also: glsl
// at: 2 3 5 7 1 1 1 1 => 4 3 5 7 0 0 0 0
float square(float x) { return x * x; }
no_diff float same(float x) { return x; }
void copy(float x, no_diff out float y) { y = x; }

float4 f(float4 a, float4 b)
{
    no_diff float kept = a.y;
    float copied;
    copy(a.w, copied);
    return float4(a.x * no_diff square(a.x), a.y * kept, a.z * same(a.z) * no_diff(b.x), a.w * copied);
}
