// A scalar is no vector to a generic.
// at: 9 2 3 4 5 6 7 8 => 2 4 6 0 10 12 14 16
float total<T>(T x) { return x * 2; }
float total<T, let N : int>(vector<T, N> x) { return dot(x, x); }

float4 f(float4 a, float4 b)
{
    return float4(total(a.x), total(a.yz), total(b), 0);
}
