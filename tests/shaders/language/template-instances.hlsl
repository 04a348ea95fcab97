// Each instance has a derivative of its own, and a specialization has its own body.
// needs: dxc
template <typename T> T shape(T x) { return x * x; }
template <> float2 shape<float2>(float2 x) { return sin(x.yx); }

template <int N> float total(float terms[N])
{
    float sum = 0;
    for (int i = 0; i < N; i++)
        sum = sum * terms[i] + shape(terms[i]);
    return sum;
}

template <typename T> struct Range { T low, high; T width() { return high - low; } };

float4 f(float4 a, float4 b)
{
    float two[2] = {a.xy}, three[3] = {b.xyz};
    Range<float2> range = {a.zw, shape(b.zw)};
    return float4(total<2>(two), total<3>(three), range.width() * shape(a.xyz).xz);
}
