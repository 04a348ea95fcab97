// Two instances whose only difference is in the tenth digit of a constant have a derivative each.
// route: only
// at: 0 0 0 0 0 0 0 0 => 4 5 0 0 1 1 0 0
template <uint SEED> float scaled(float x, uint by) { return sin(x) * float((SEED + by) % 7u); }
float4 f(float4 a, float4 b)
{
    uint by = uint(b.w > 2.0);
    return float4(scaled<4000000001u>(a.x, by), scaled<4000000002u>(a.y, by), b.x, b.y);
}
