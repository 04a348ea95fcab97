// no_diff holds for what an assignment gives, and for a field in a cast.
// at: 1 2 3 4 5 6 7 8 => 1 0 1 0 0 0 0 0
// needs: dxc
struct Pair { float live; no_diff float frozen; };

float4 f(float4 a, float4 b)
{
    Pair pair;
    pair.live = a.z;
    pair.frozen = a.w;
    no_diff float held;
    float given = (held = b.x);
    return float4(a.x + given, (float2)pair, pair.frozen = b.y);
}
