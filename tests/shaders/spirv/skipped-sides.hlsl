// In HLSL 2021, `&&`, `||` and `?:` skip what they do not need. The DXC that the tests use does not.
// route: only
// at: 0.5 0.5 0.5 0.5 0.2 2 3 0.25 => 0.2 1 3 1 0.5 0 0.5 0
bool shrink(inout float x, float by) { x *= by; return x > 0.2; }

float4 f(float4 a, float4 b)
{
    bool either = shrink(a.x, b.x) && shrink(a.y, b.y) || shrink(a.z, b.z);
    return a * (either && b.w > 0.5 ? (a.y *= b.w) : 1.0);
}
